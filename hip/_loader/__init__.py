"""Chooses the back end, finds its libraries, and gives each function's address at its first call."""
