"""The generated and compiled parts of the back ends."""
