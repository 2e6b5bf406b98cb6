"""What is installed, by pip or by dpkg, works with no checkout in sight."""

import shutil
import subprocess
import sys

import pytest

from tests.support.ircd import Ircd
from tests.support.live import ENVIRONMENT, Client
from tests.support.outside import ROOT, missing, program

UNITS = ["mediabot@.service", "mediabot-web@.service"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    if "No matching distribution found for setuptools" in done.stderr:
        missing("pip cannot fetch setuptools")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_of_the_project(folder):
    """Building leaves files behind, so it is done on a copy, which is a repository of its own."""
    for name in ("mediabot", "plugins", "docs", ".debian"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "Makefile", "mediabot.sample.conf"):
        shutil.copy(ROOT / name, folder)
    git = [program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *words, cwd=folder, env={**ENVIRONMENT, "GIT_COMMITTER_DATE": "1798761600 +0000"})
    return folder


def files_of(package):
    found = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_copy_installed_by_pip_runs(tmp_path, source):
    project, venv = copy_of_the_project(tmp_path / "project"), tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip, wanted = [sys.executable, "-m", "pip"], f"git+{project.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--wheel-dir", tmp_path, project)
        wanted = next(tmp_path.glob("*.whl"))
    run(*pip, "--python", venv / "bin/python", "install", "--no-compile", wanted)
    shutil.rmtree(project)
    assert files_of(next(venv.glob("lib/*/site-packages/mediabot"))) == files_of(ROOT / "mediabot")
    assert files_of(venv / "share/mediabot/plugins") == files_of(ROOT / "plugins")
    with Ircd("ngircd") as server, Client(server.port, "ann") as ann:
        command = [venv / "bin/mediabot", "run", f"irc://127.0.0.1:{server.port}/#lab"]
        with subprocess.Popen(command, cwd=tmp_path, env={}) as bot:
            try:
                ann.expect(":mediabot.* JOIN")
                assert ann.ask("!echo installed") == "installed"
            finally:
                bot.terminate()
    assert bot.returncode == 0


def build(folder, umask=0o022):
    program("dpkg-deb")
    run(program("make"), "deb", cwd=copy_of_the_project(folder), umask=umask, env=ENVIRONMENT)
    return next(folder.glob("dist/*.deb"))


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    return build(tmp_path_factory.mktemp("deb"))


@pytest.fixture(scope="module")
def unpacked(deb):
    run("dpkg-deb", "-x", deb, deb.parent / "root")
    return deb.parent / "root"


@pytest.mark.invariant
def test_the_package_is_reproducible_whole_and_light(deb, unpacked, tmp_path):
    assert build(tmp_path / "another place", umask=0o077).read_bytes() == deb.read_bytes()
    assert run("dpkg-deb", "-f", deb, "Depends") == "python3 (>= 3.11), ca-certificates, tzdata\n"
    assert files_of(unpacked / "usr/share/mediabot/mediabot") == files_of(ROOT / "mediabot")


def test_lintian_finds_no_error(deb):
    assert "E: " not in run(program("lintian"), "--fail-on", "error", deb)


@pytest.mark.invariant
@pytest.mark.parametrize("unit", UNITS)
def test_the_units_are_hardened(unpacked, unit):
    path = unpacked / "usr/lib/systemd/system" / unit
    report = run(program("systemd-analyze"), "security", "--offline=true", path)
    assert float(report.rpartition(".service: ")[2].split()[0]) <= 2.0
