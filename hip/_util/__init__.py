"""The import paths of hip-python."""
