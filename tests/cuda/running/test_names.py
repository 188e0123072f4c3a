"""How a program comes by the names `cuda` and `cudnn`."""

import pytest

from tests.cuda.support import python, run

WHOSE = "from cuda.bindings import driver; print(driver.__name__)"
OURS = "hip_python_as_cuda.bindings.driver"


def test_a_program_gets_its_arguments_and_gives_its_exit_status(tmp_path):
    (tmp_path / "my program.py").write_text(f"import sys; {WHOSE}; print(__name__, sys.argv[1:]); sys.exit(3)")
    done = run(tmp_path / "my program.py", "-m", "a b", check=False)
    assert (done.returncode, done.stdout.splitlines()) == (3, [OURS, "__main__ ['-m', 'a b']"])


def test_a_module_and_its_child_processes(tmp_path):
    (tmp_path / "parent.py").write_text(f"import subprocess, sys; subprocess.run([sys.executable, '-c', {WHOSE!r}])")
    assert run("-m", "parent", cwd=tmp_path).stdout.split() == [OURS]


def test_no_program_is_an_error():
    done = run(check=False)
    assert done.returncode == 2 and "usage:" in done.stderr


@pytest.mark.parametrize("is_namespace", [True, False])
def test_another_cuda_yields_but_keeps_its_other_packages(tmp_path, monkeypatch, is_namespace):
    finder = "def find_nvidia_header_directory(name): return {'cudart': '/theirs'}.get(name)\nother = 5"
    files = {"bindings/__init__.py": "", "bindings/driver.py": "", "pathfinder/__init__.py": finder}
    for name, text in (files if is_namespace else files | {"__init__.py": ""}).items():
        (tmp_path / "cuda" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "cuda" / name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    program = f"""
        {WHOSE}
        from cuda.pathfinder import find_nvidia_header_directory as find, other
        print(find("cudart"), "hip_python_as_cuda" in find("cccl"), find("cublas"), other)
    """
    assert python(program) == [OURS, "/theirs True None 5"]


def test_each_way_to_import_gives_one_module():
    program = """
        import cuda.cudart, cuda.bindings.runtime, cudnn.graph, hip_python_as_cuda.cudnn, pickle
        from cuda import cudart
        from cuda.bindings.runtime import cudaError_t
        print(cuda.cudart is cudart, cudart.cudaError_t is cudaError_t, cudnn is hip_python_as_cuda.cudnn)
        print(pickle.loads(pickle.dumps(cudaError_t.cudaErrorNotReady)) is cudaError_t.cudaErrorNotReady)
    """
    assert python(program) == ["True True True", "True"]


def test_the_newer_compiler_interface_raises():
    program = """
        from cuda.bindings._v2 import nvrtc
        made = nvrtc.create_program(b'extern "C" __global__ void k() { WORD; }', b"k.cu")
        try:
            nvrtc.compile_program(made, [b"-arch=sm_90"])
        except nvrtc.NvrtcError as error:
            print(error, b"WORD" in nvrtc.get_program_log(made))
        made = nvrtc.create_program(b'extern "C" __global__ void k() { WORD; }', b"k.cu")
        nvrtc.compile_program(made, [b"-arch=sm_90", b"-DWORD="])
        print(nvrtc.version(), len(nvrtc.get_ptx(made)) > 1, len(nvrtc.get_cubin(made)) > 1)
        nvrtc.destroy_program(made)
    """
    assert python(program) == ["NVRTC_ERROR_COMPILATION (6) True", "(13, 0) True True"]
