"""Chooses the back end, finds its libraries, and gives each function's address at its first call.

Every program pays for these modules at its first call, so they avoid `ctypes`, `typing`, `re` and other slow imports.
"""
