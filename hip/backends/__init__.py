"""Back ends: ROCm's C ABI on other hardware. `hip._loader.library.Backend` is all that one provides."""
