"""What the generated modules stand on. It imports nothing generated."""

import sys

# AMD's distribution has a package `hip` too, and pip installs and removes its files over ours without a word.
if "_DEFINED_IN" not in vars(sys.modules["hip"]):
    raise ImportError(
        "this installation of hip-bindings is mixed with AMD's hip-python, which has replaced or removed some of its "
        "files. Run `pip uninstall hip-python hip-bindings`, and uninstall any rocm-bindings-* package. Then, in "
        "hip-bindings' checkout, run `pip install . ./aliases/hip-python`; the second keeps AMD's away."
    )
