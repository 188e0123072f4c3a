"""Descriptions and plans to files: one module for each kind of output."""
