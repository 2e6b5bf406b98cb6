"""The credential scan, and the hook that runs it."""

import random
import shutil
import string
import subprocess

import pytest

from tests.support import credentials
from tests.support.live import ENVIRONMENT
from tests.support.outside import ROOT, program

pytestmark = pytest.mark.invariant


def noise(length, seed=1):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits * 3, k=length))


class Repository:
    def __init__(self, folder):
        self.folder = folder
        self.run("git", "init", "-q")
        (folder / "tests/support").mkdir(parents=True)
        for name in ("Makefile", ".gitignore", "tests/support/credentials.py", credentials.SAMPLE):
            shutil.copy(ROOT / name, folder / name)

    def run(self, name, *arguments):
        command = [program(name), *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True
        )

    def commit(self):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return self.run("git", *who, "commit", "-qm", "Test")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", f'key = "sk-{noise(48)}"'),
        ("a.md", f"sk-ant-api03-{noise(90)}"),
        ("a.json", f'["AIza{noise(35)}"]'),
        ("a.sh", f"curl -H 'Authorization: Bearer {noise(43)}'"),
        ("a.txt", f"tvly-dev-{noise(32)}"),
        ("a.txt", f"ghp_{noise(36)}"),
        ("a.txt", f"https://ann:{noise(20)}@example.org/feed"),
        ("a.py", f'SETTINGS = {{"publish_token": "{noise(40)}"}}'),
        ("a.txt", "-----BEGIN OPENSSH " + "PRIVATE KEY-----"),
        ("libera.conf", "\ufeffSASL_PASSWORD = swordfish\r"),
        ("libera.conf.bak", "CONN_PASS=swordfish"),
        (credentials.SAMPLE, "#API_KEY=swordfish"),
    ],
    ids=lambda value: value[:12],
)
def test_a_credential_is_found_by_line_and_never_shown(name, line):
    (found,) = credentials.findings(name, f"{line}\nplain words".encode())
    assert found.startswith(f"{name}:1: a")
    assert line[-8:] not in found
    assert not list(credentials.findings(name, f"{line} # not a credential".encode()))


@pytest.mark.parametrize(
    "line",
    ["#API_KEY=", "API_KEY_FILE=openai", "MAX_TOKENS=2048", "PUBLISH_TOKEN=$token", "task-list"],
)
def test_what_only_resembles_one_passes(line):
    assert not list(credentials.findings("bot.conf", line.encode()))


def test_a_database_is_known_under_any_name():
    assert list(credentials.findings("notes", b"SQLite format 3\0")) == ["notes: a database"]


def test_git_ignores_exactly_the_names_that_are_refused(repository):
    patterns = [each for group in credentials.REFUSED_NAMES.values() for each in group]
    lines = (ROOT / ".gitignore").read_text().partition("# Never committed")[2].splitlines()[1:]
    patterns += [line.strip("!/") + "/x" * line.endswith("/") for line in lines if line]
    names = {place + each.replace("*", "x") for each in patterns for place in ("", "deep/")}
    names |= {"mediabot.conf_20270101_0000", "mediabot/config/x.py", "docs/keys.md", "var.py"}
    ignored = repository.run("git", "check-ignore", *names).stdout.split()
    assert set(ignored) == set(filter(credentials.refusal, names))
    assert credentials.SAMPLE in names - set(ignored)


def test_the_hook_judges_what_is_staged(repository):
    assert repository.run("make", "hooks").returncode == 0
    repository.run("git", "add", ".")
    assert repository.commit().returncode == 0

    sample = repository.folder / credentials.SAMPLE
    clean = sample.read_text()
    sample.write_text(clean.replace("#SASL_PASSWORD=", "SASL_PASSWORD=swordfish"))
    (repository.folder / "mediabot.conf").touch()
    repository.run("git", "add", "--force", credentials.SAMPLE, "mediabot.conf")
    sample.write_text(clean)
    refused = repository.commit()
    assert refused.returncode == 1
    assert "mediabot.conf: live configuration" in refused.stderr
    assert "a secret setting with a value" in refused.stderr
    assert list(credentials.scan_tracked(repository.folder)) == [
        "mediabot.conf: live configuration"
    ]


def test_somebody_else_s_hook_is_left_alone(repository):
    hook = repository.folder / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("mine")
    assert "exists already" in repository.run("make", "hooks").stderr
    assert hook.read_text() == "mine"


def test_this_project_holds_no_credential():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    assert not list(credentials.scan_tracked(ROOT))
