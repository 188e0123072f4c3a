"""What the generated modules stand on. It imports nothing generated."""
