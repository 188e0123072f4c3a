"""Runs the suite and the examples on the AMD device that is present, and writes a report."""
