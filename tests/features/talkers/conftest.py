import pytest

from tests.support.stage import Stage


@pytest.fixture
def stage(tmp_path):
    """Both switches are armed, and no flag is on."""
    made = Stage(tmp_path)
    yield made
    made.stop()
