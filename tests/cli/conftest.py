import os

import pytest

from mediabot.cli import main


@pytest.fixture
def run(capsys):
    """`run(*words)` gives the status and all the output of a subcommand, in this process."""

    def run(*words):
        umask = os.umask(0o077)
        try:
            return main([str(word) for word in words]), "".join(capsys.readouterr())
        finally:
            os.umask(umask)

    return run
