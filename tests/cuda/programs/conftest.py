import pytest


@pytest.fixture(autouse=True)
def started():
    import common

    common.start()
