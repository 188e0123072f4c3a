"""The committed descriptions of CUDA are what NVIDIA's headers say."""

import json

import pytest

from codegen import cuda
from codegen.errors import GenerationError
from codegen.extract.cuda import extract_cuda
from tools import nvidia_wheels

HIPIFY = """
sub rocSubstitutions {
    subst("cublasSgemm", "rocblas_sgemm", "library");
}
sub simpleSubstitutions {
    subst("cublasSgemm", "hipblasSgemm", "library");
    subst("CUDA_SUCCESS", "hipSuccess", "numeric_literal");
    subst("cudaThreadSynchronize", "hipDeviceSynchronize", "removed from CUDA 13");
    subst("cudaMalloc", "hipNoSuchThing", "unknown to HIP");
}
"""


def test_extraction_gives_the_committed_descriptions_and_the_pairs_that_both_sides_declare(tmp_path):
    (hipify := tmp_path / "hipify-perl").write_text(HIPIFY)
    files = extract_cuda([nvidia_wheels.toolkit() / "include"], hipify)
    assert sorted(files) == sorted(path.name for path in cuda.DESCRIPTIONS.iterdir())
    pairs = json.loads(files.pop(cuda.NAME_PAIRS))["names"]
    assert pairs == {"CUDA_SUCCESS": "hipSuccess", "cublasSgemm": "hipblasSgemm"}
    assert [name for name, text in files.items() if text != (cuda.DESCRIPTIONS / name).read_text()] == []


def test_a_file_that_is_not_hipify_is_refused(tmp_path):
    (other := tmp_path / "other").write_text("print 1;")
    with pytest.raises(GenerationError, match="none of hipify-perl's substitution tables"):
        extract_cuda([tmp_path], other)
