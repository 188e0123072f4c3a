import hashlib
from pathlib import Path

import pytest

from codegen.description import catalogue
from codegen.description.storage import Store
from codegen.emit import c_header
from tests.recording import recorder
from tests.support import real_headers
from tools import debian

LIBRARIES, STORE = catalogue.load(), Store()


@pytest.fixture(scope="session")
def library():
    """A function that no package declares as committed is recorded against its description. Workers share the build."""
    described = {name: c_header.abi_header(STORE[name]) for name in LIBRARIES}

    def build(folder):
        parts = {}
        for name, each in LIBRARIES.items():
            (folder / f"{name}.h").write_text(described[name])
            symbols, real = {function.symbol for function in STORE[name].functions.values()}, real_headers.symbols(name)
            if real:
                include, _ = real_headers.newest(name)
                headers = [header for header in each.headers + each.optional_headers if (include / header).is_file()]
                parts[name] = headers, [*each.flags, f"-I{include}"], sorted(symbols & real)
            if symbols - real:
                parts[f"{name}_described"] = [f"{name}.h"], [f"-I{folder}"], sorted(symbols - real)
        recorder.build(folder, parts)

    functions = [STORE[name].functions for name in LIBRARIES]
    inputs = repr([described, functions, Path(recorder.__file__).read_text(), Path(__file__).read_text()])
    return debian.cached(f"recorder-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}", build) / "librecorder.so"
