"""Times `from hip import hip` in a fresh interpreter, then its first call, and prints the figures.

It imports nothing else, since a module that is already loaded would be missing from the time.
"""

import site  # noqa: F401  # Under -S, this loads the modules that every interpreter starts with.
import time


def resident() -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmRSS"))


def main() -> None:
    memory, start = resident(), time.perf_counter_ns()
    from hip import hip

    imported, grown = time.perf_counter_ns(), resident() - memory
    hip.hipDeviceSynchronize()
    called = time.perf_counter_ns()
    print(imported - start, called - start, grown)


if __name__ == "__main__":
    main()
