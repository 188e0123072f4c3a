"""Real ROCm from Debian's archive, unpacked into a cache without root and without touching the system.

    python -m tools.debian headers 7.2     prints the folder that holds include/
    python -m tools.debian libraries 7.2   prints the root of the unpacked libraries

HIP_BINDINGS_DEBIAN_MIRROR overrides the mirror of the machine's own apt; HIP_BINDINGS_CACHE moves the cache.
"""

import fcntl
import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SUITES = {"7.2": ["experimental", "sid"], "6.4": ["sid"], "5.7": ["trixie"], "5.2": ["bookworm"]}
HEADERS = [
    "libamdhip64-dev", "libhipblas-dev", "libhipblas-common-dev", "libhipblaslt-dev", "libhipfft-dev",
    "libhiprand-dev", "librocrand-dev", "libhipsolver-dev", "libhipsparse-dev", "librccl-dev", "libroctx-dev",
    "libhipsparselt-dev", "libamd-comgr-dev",
]  # fmt: skip
LIBRARIES = {
    "7.2": ["libamdhip64-7", "libhiprtc7", "libhiprtc-builtins7", "libroctx64-4", "libhiprand1", "libhipfft0"],
    "6.4": ["libamdhip64-6", "libhiprtc6", "libhiprtc-builtins6"],
    "5.7": ["libamdhip64-5", "libhiprtc-builtins5"],
    "5.2": ["libamdhip64-5", "libhiprtc-builtins5"],
}


def cache_folder():
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hip-bindings" / "test-inputs"
    folder = Path(os.environ.get("HIP_BINDINGS_CACHE") or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached(name, fill):
    """The cache's folder `name`, which `fill(folder)` makes once, whole or not at all."""
    final = cache_folder() / name
    with open(cache_folder() / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not final.is_dir():
            with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
                (partial := Path(scratch, name)).mkdir()
                fill(partial)
                partial.rename(final)
    return final


def _run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def _mirror():
    if chosen := os.environ.get("HIP_BINDINGS_DEBIAN_MIRROR"):
        return chosen
    found = re.findall(r"^'(\S+/debian)/dists/", _run(["apt-get", "update", "--print-uris"]), re.M)
    if not found:
        raise RuntimeError("apt knows no Debian mirror here: set HIP_BINDINGS_DEBIAN_MIRROR to one")
    return found[0]


class Apt:
    """apt with lists of its own and no installed package."""

    def __init__(self, suites, state):
        self.suite, self.archives = suites[0], state / "cache" / "archives"
        for folder in (state / "lists" / "partial", self.archives / "partial", state / "parts"):
            folder.mkdir(parents=True)
        (state / "sources").write_text("".join(f"deb {_mirror()} {suite} main\n" for suite in suites))
        (state / "status").touch()
        paths = {
            "Etc::SourceList": "sources", "Etc::SourceParts": "parts", "Etc::PreferencesParts": "parts",
            "State::Lists": "lists", "State::status": "status", "Cache": "cache",
        }  # fmt: skip
        self.options = [f"-oDir::{key}={state / name}" for key, name in paths.items()]
        self.options += ["-oDebug::NoLocking=1", "-oAcquire::Retries=3", "-oAcquire::Languages=none"]
        # The machine's hooks would clean its own cache.
        (state / "conf").write_text("#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n")
        self.options += ["-c", state / "conf"]
        _run(["apt-get", *self.options, "update", "--error-on=any"])

    def offers(self, package):
        return (
            "Version:"
            in subprocess.run(["apt-cache", *self.options, "show", package], capture_output=True, text=True).stdout
        )

    def unpack(self, packages, target, with_dependencies):
        verb = ["install", "-y", "--download-only", "--no-install-recommends"] if with_dependencies else ["download"]
        _run(["apt-get", *self.options, "-t", self.suite, *verb, *packages], cwd=self.archives)
        for package in sorted(self.archives.glob("*.deb")):
            _run(["dpkg", "-x", package, target])


def packages(name, generation, wanted, with_dependencies=False):
    """The root of those of the `wanted` packages that the generation's suite has."""

    def fill(target):
        if not shutil.which("apt-get"):
            raise RuntimeError("fetching ROCm from Debian's archive needs apt-get and dpkg")
        with tempfile.TemporaryDirectory() as state:
            apt = Apt(SUITES[generation], Path(state))
            apt.unpack([package for package in wanted if apt.offers(package)], target, with_dependencies)

    return cached(f"rocm-{generation}-{name}", fill)


def headers(generation="7.2"):
    """The folder's name changes with the list, so that a cache does not hide a package that was added to it."""
    return packages(f"headers-{zlib.crc32(repr(HEADERS).encode()):08x}", generation, HEADERS) / "usr"


def amd_smi():
    """The root of AMD SMI's header and library. Debian has only the newest, in the suite of its ROCm 6.4."""
    return packages("amd-smi", "6.4", ["libamd-smi-dev"], with_dependencies=True)


def source_versions(prefix):
    """The version of each source package that was unpacked into `prefix`, such as `headers()`."""
    logs = (gzip.decompress(log.read_bytes()) for log in sorted(prefix.glob("share/doc/*/changelog.Debian.gz")))
    return dict(re.match(r"(\S+) \((\S+)\)", log.decode(errors="replace")).groups() for log in logs)


def libraries(generation="7.2"):
    return packages("libraries", generation, LIBRARIES[generation], with_dependencies=True)


def _glibc_version(loader):
    return [int(part) for part in re.search(r"version (\d+)\.(\d+)", _run([loader, "--version"])).groups()]


def python_command(root):
    """Starts Python with the ROCm in `root` on its search path, under the newer of its C library and the machine's."""
    own = [folder for pattern in ("usr/lib/*-linux-gnu", "lib/*-linux-gnu") for folder in root.glob(pattern)]
    machines = Path(re.search(r"/\S*/ld-linux\S*", Path("/proc/self/maps").read_text())[0])
    loader = max([machines, *(file for folder in own for file in folder.glob("ld-linux*"))], key=_glibc_version)
    pythons = Path(sys.base_prefix, "lib")
    first = [pythons, machines.parent] if loader == machines else []
    folders = [*first, *own, *root.glob("usr/lib/llvm-*/lib"), pythons]
    command = [str(loader), "--argv0", sys.executable, "--library-path", ":".join(map(str, folders)), sys.executable]
    # ROCm 5.2 asks for an executable stack, which glibc 2.41 and later deny to a library that is loaded late.
    if any(root.glob("usr/lib/*/libamdhip64.so.5.2*")):
        return ["env", "GLIBC_TUNABLES=glibc.rtld.execstack=2", *command]
    return command


if __name__ == "__main__":
    print({"headers": headers, "libraries": libraries}[sys.argv[1]](*sys.argv[2:]))
