import pytest

from tests.support.live import mediabot
from tests.support.vendors import Vendors


@pytest.fixture
def vendors():
    with Vendors().serve() as vendors:
        yield vendors


@pytest.fixture
def shell(tmp_path):
    def run(settings, *words, **options):
        (tmp_path / "mediabot.conf").write_text(settings)
        done = mediabot(*words, cwd=tmp_path, **options)
        assert "Traceback" not in done.stderr
        return done

    return run
