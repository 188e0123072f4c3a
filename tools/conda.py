"""Programs from conda-forge, installed into the cache without conda and without root.

python -m tools.conda 'python-freethreading=3.14'   prints the folder that holds bin/
"""

import asyncio
import sys
import zlib

import rattler

from tools.debian import cache_folder, cached


def environment(*requirements):
    """The folder of an environment that has these packages."""
    name = f"conda-{zlib.crc32(repr(requirements).encode()):08x}"

    async def install(target):
        records = await rattler.solve(["conda-forge"], requirements, virtual_packages=rattler.VirtualPackage.detect())
        # Packages record their own place, and the cache moves the folder there once it is whole.
        await rattler.install(records, target, show_progress=False, alternative_target_prefix=cache_folder() / name)

    return cached(name, lambda target: asyncio.run(install(target)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(environment(*sys.argv[1:]))
