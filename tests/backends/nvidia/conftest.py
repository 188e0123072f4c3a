import pytest

from tests.support.nvidia.recorder import Recorder


@pytest.fixture(scope="session")
def built_recorder(tmp_path_factory):
    return Recorder(tmp_path_factory.mktemp("recorder"))


@pytest.fixture
def cuda(built_recorder):
    built_recorder.hip.hipGetLastError()
    built_recorder.reset()
    return built_recorder
