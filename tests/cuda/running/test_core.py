"""NVIDIA's own cuda-core wheel over the layer."""

import os

import pytest

from tests.cuda.support import PROGRAMS, installed, passes, python, run

RELEASE = "1.2.2"


@pytest.fixture
def with_core(monkeypatch):
    folder = installed(f"cuda-core-{RELEASE}", f"cuda-core=={RELEASE}", "cuda-pathfinder", "backports.strenum")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def test_programs_of_cuda_core(with_core):
    assert passes(PROGRAMS / "core" / "check_core.py", HIP_PYTHON_CPU_DEVICES=2)


def test_nothing_is_printed_at_exit(with_core):
    program = """
        from cuda import core
        device = core.Device()
        device.set_current()
        stream = device.create_stream()
        buffer, event = device.allocate(64, stream=stream), stream.record()
        pinned = core.PinnedMemoryResource(core.PinnedMemoryResourceOptions()).allocate(64, stream=stream)
        kernel = core.Program('extern "C" __global__ void k() {}', code_type="c++").compile("cubin").get_kernel("k")
        builder = device.create_graph_builder().begin_building()
        core.launch(builder, core.LaunchConfig(grid=1, block=1), kernel)
        graph = builder.end_building().complete()
    """
    done = run("-c", "if True:" + program)
    # Debian's HSA runtime prints this warning at the exit of any program that has used a device, even through ctypes.
    errors = [line for line in done.stderr.splitlines() if "leak detected by SharedSignalPool" not in line]
    assert (done.stdout, errors) == ("", [])


@pytest.mark.parametrize("release", ["1.3.0", "2.0.0rc1"])
def test_a_release_with_unknown_layouts_is_refused(tmp_path, monkeypatch, release):
    (folder := tmp_path / "cuda/core").mkdir(parents=True)
    (folder / "__init__.py").write_text("from cuda.core import _compiled")
    (folder / "_version.py").write_text(f"__version__ = {release!r}")
    (folder / "_compiled.py").write_text("print('loaded')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    done = run("-c", "import cuda.core", check=False)
    assert done.stdout == "" and f"cuda-core {release} was compiled with" in done.stderr
    assert "pip install 'cuda-core<1.3'" in done.stderr


@pytest.mark.parametrize(("module", "name"), [("nvvm", "NVVM"), ("nvjitlink", "nvJitLink")])
def test_nvidias_other_compilers_are_absent(module, name):
    program = f"""
        import cuda.bindings
        del cuda.bindings.__path__[1:]  # NVIDIA's own package may be installed
        import cuda.bindings.{module}, cuda.pathfinder
        try:
            cuda.bindings.{module}.version()
        except cuda.pathfinder.DynamicLibNotFoundError as error:
            print(error)
    """
    assert python(program)[0].startswith(
        f"version(): {name} is NVIDIA's own, and hip_python_as_cuda has no counterpart"
    )


def test_the_metadata_of_the_bindings():
    program = """
        import importlib.metadata, sys
        import cuda.bindings
        print(importlib.metadata.version("cuda-bindings") == cuda.bindings.__version__)
        sys.path[:] = [each for each in sys.path if not each.endswith(("names", "site-packages"))]
        print(importlib.metadata.version("cuda_bindings") == cuda.bindings.__version__)
    """
    assert python(program) == ["True", "True"]
