"""The runner of `make test` must never turn a failure into a pass."""

import subprocess
import sys

from tests.support.live import ENVIRONMENT

PASSES = "def test_passes():\n    print('not shown')\n"


def run(folder, files, *options):
    for name, text in files.items():
        (folder / f"test_{name}.py").write_text(f"import os, pytest, warnings\n{text}")
    plugin = ["-p", "tests.support.parallel", "--parallel"]
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-ra", *plugin, *options],
        cwd=folder,
        env={**ENVIRONMENT, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_files_run_in_other_processes_and_share_one_summary(tmp_path):
    forked = "MAIN = os.getpid()\ndef test_forked():\n    assert os.getpid() != MAIN\n"
    skips = "def test_skips():\n    warnings.warn('old')\n    pytest.skip('no owls')\n"
    done = run(tmp_path, {"a": PASSES, "b": forked, "c": skips})
    assert done.returncode == 0, done.stdout
    assert "2 passed, 1 skipped, 1 warning" in done.stdout
    assert "no owls" in done.stdout


def test_a_failure_and_a_dead_worker_are_reported_and_other_files_still_run(tmp_path):
    fails = "def test_fails():\n    print('a clue')\n    assert [1] == [2]\n"
    dies = f"def test_dies():\n    os._exit(0)\n{PASSES}"
    done = run(tmp_path, {"a": dies, "b": fails, "c": PASSES, "d": PASSES})
    assert done.returncode == 1
    for text in ("2 failed, 2 passed", "a clue", "At index 0 diff", "were not run: 1"):
        assert text in done.stdout
    assert "not shown" not in done.stdout


def test_the_first_failure_can_end_the_run(tmp_path):
    fails = "def test_fails():\n    assert False\n"
    done = run(tmp_path, dict.fromkeys("abc", fails), "-x")
    assert (done.returncode, done.stderr) == (1, "")
    assert " 1 failed in " in done.stdout


def test_a_file_that_cannot_be_collected_fails_the_run(tmp_path):
    assert run(tmp_path, {"a": PASSES, "b": PASSES, "c": "import owls"}).returncode == 2
