"""Helpers for the tests of the NVIDIA back end."""
