"""What stands behind the `rocm` package: the names and calling forms of AMD's hip-python 10."""
