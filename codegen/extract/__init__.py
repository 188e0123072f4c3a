"""Headers to descriptions. The only part of the generator that imports libclang."""
