"""Back ends: ROCm's C ABI on other hardware. `hip._loader.selection.Backend` is all that one provides."""
