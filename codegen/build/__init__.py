"""Generating and compiling everything, in parallel, and only what has changed."""
