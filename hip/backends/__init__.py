"""Back ends: ROCm's C ABI on other hardware. `hip._runtime.loader.Backend` is all that one provides."""
