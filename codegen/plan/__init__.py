"""Descriptions and annotations to plans: how each declaration looks from Python."""
