import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from mediabot.cli.doctor import modes
from mediabot.services.statistics import samples
from mediabot.store import backups
from mediabot.store.accounts import Level
from mediabot.testing.harness import Harness, settings_text
from tests.support.databases import contents, damage, query
from tests.support.outside import program


@pytest.fixture
def home():
    """A stopped bot with an Owner, in a folder that other users can enter, unlike pytest's."""
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    folder.chmod(0o755)
    bot = Harness(folder, "[connection]\nCONN_SERVER=127.0.0.1\nCONN_TLS=0")
    bot.login("ann", Level.OWNER)
    bot.stop()
    bot.conf.chmod(0o600)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def doctor(run, home):
    def examine(settings=None):
        """Return the verdict, and each finding by its message."""
        conf = home / "mediabot.conf"
        if settings:
            conf.write_text(settings_text(settings, conf.read_text()))
        status, output = run("doctor", "--json", "--conf", conf)
        report = json.loads(output)
        assert report["verdict"] == ["READY", "DEGRADED", "UNSAFE"][status]
        assert all(bool(x["fix"]) == (x["verdict"] != "READY") for x in report["findings"])
        assert "swordfish" not in output
        return report["verdict"], {each["message"]: each for each in report["findings"]}

    return examine


@pytest.mark.invariant
def test_it_changes_nothing(run, home):
    before = contents(home)
    status, output = run("doctor", "--conf", home / "mediabot.conf")
    assert (status, output.splitlines()[-1], contents(home)) == (0, "READY", before)
    shutil.rmtree(home / "data")
    assert run("doctor", "--conf", home / "mediabot.conf")[0] == 0
    assert not (home / "data").exists()


@pytest.mark.parametrize(
    ("settings", "verdict", "words"),
    [
        ("[main]\nLANG=de", "UNSAFE", "LANG: expected"),
        ("[main]\nLNAG=fr", "DEGRADED", "unknown key LNAG"),
        ("[main]\nDATA_DIR=mediabot.conf", "UNSAFE", "is not a folder"),
        ("[connection]\nCONN_TLS=1\nCONN_CA_FILE=gone", "DEGRADED", "cannot use the CA file"),
        ("[connection]\nCONN_SERVER=irc.test", "DEGRADED", "in clear"),
        ("[connection]\nCONN_SERVER=irc.test\nCONN_PASS=swordfish", "UNSAFE", "bot's password"),
        ("[metrics]\nPORT=9108", "READY", "metrics is on 127.0.0.1 port 9108, for this machine"),
        ("[main]\nPARTYLINE_PORT=2345\nPARTYLINE_CERT_FILE=gone", "DEGRADED", "partyline: cannot"),
        ("[plugins.ScriptDryRun]\nALLOW_KICK=yes", "READY", "ScriptDryRun] ALLOW_KICK=1"),
        ("[openai]\nAPI_KEY=swordfish\n[connection]\nCONN_CONTACT=ann", "READY", "[openai] may be"),
        ("[local]", "DEGRADED", "does not say who runs it"),
        ("[connection]\nCONN_SERVER=irc.libera.chat\nCONN_TLS=1", "DEGRADED", "who runs it"),
    ],
)
def test_what_the_settings_ask_for(doctor, settings, verdict, words):
    found, findings = doctor(settings)
    assert (found, words in "\n".join(findings)) == (verdict, True), findings


def test_a_missing_interpreter_or_script_is_named(doctor, monkeypatch, home):
    program("perl")
    routes = "[plugins]\nAUTOLOAD=1\n[plugins.ScriptDryRun]\nROUTES=a=examples/hello_perl.pl"
    assert doctor(routes)[0] == "READY"
    monkeypatch.setenv("PATH", str(home))
    findings = doctor(f"{routes}, b=examples/hello_tcl.tcl, c=gone.py")[1]
    assert findings["tclsh is not installed"]["fix"] == "apt install tcl"
    assert "'gone.py' is refused" in "".join(findings)


def test_an_exposed_listener_stands_out(doctor, certificates):
    files = f"CERT_FILE={certificates.server}\nKEY_FILE={certificates.server_key}"
    findings = doctor(f"[metrics]\nPORT=9108\nBIND=::\n{files}")[1]
    assert "metrics is on :: port 9108, EXPOSED to the network, with TLS" in findings


@pytest.mark.invariant
@pytest.mark.parametrize(
    "modes",
    [
        {"mediabot.conf": 0o644},
        {"mediabot.conf": 0o602},
        {"sasl": 0o604},
        {"data": 0o755, "data/mediabot.db": 0o644},
        {"data": 0o707},
        {"plugins": 0o777},
    ],
    ids=str,
)
def test_a_loose_mode_is_unsafe_and_its_fix_works(doctor, home, modes):
    (home / "plugins").mkdir(0o700)
    (home / "sasl").write_text("swordfish")
    (home / "sasl").chmod(0o600)
    settings = "[connection]\nCONN_PASS=swordfish\nSASL_PASSWORD_FILE=sasl\n[plugins]\nAUTOLOAD=1"
    assert doctor(settings)[0] == "READY"
    for name, mode in modes.items():
        (home / name).chmod(mode)
    verdict, findings = doctor()
    (fix,) = filter(None, (each["fix"] for each in findings.values()))
    subprocess.run(fix.partition(",")[0].split(), check=True)
    assert (verdict, doctor()[0]) == ("UNSAFE", "READY")


def test_a_file_with_no_secret_or_behind_a_closed_folder_may_be_readable(doctor, home):
    (home / "mediabot.conf").chmod(0o644)
    (home / "data/mediabot.db").chmod(0o644)
    assert doctor()[0] == "READY"


def test_every_database_is_read_in_full(doctor, home):
    query(home / "data/other.db", "CREATE TABLE t AS SELECT zeroblob(99999)")
    assert doctor()[0] == "READY"
    damage(home / "data/other.db")
    verdict, findings = doctor()
    assert (verdict, "other.db: the database is damaged" in str(findings)) == ("UNSAFE", True)


@pytest.mark.parametrize(("mebibytes", "verdict"), [(1, "UNSAFE"), (50, "DEGRADED")])
def test_disk_space(doctor, monkeypatch, mebibytes, verdict):
    monkeypatch.setattr(backups, "free_bytes", lambda _: mebibytes << 20)
    assert doctor()[0] == verdict


@pytest.mark.parametrize(("days", "verdict"), [(-1, "READY"), (-3, "DEGRADED"), (3, "DEGRADED")])
def test_the_newest_backup_must_be_recent(doctor, home, days, verdict):
    backups.take_daily(str(home / "data"), os.path.getmtime(home) + days * 86400, 7)
    assert doctor("[backup]\nKEEP_DAILY=7")[0] == verdict


def test_the_web_process_may_read_the_statistics_but_not_the_bot_s_database(
    doctor, home, monkeypatch
):
    monkeypatch.setattr(modes, "_has_strangers", lambda _: True)
    data = home / "data"
    data.chmod(0o2750)
    samples.SampleFile(str(data / samples.HISTORY_NAME)).run(samples.mark_delivered, ())
    assert (data / samples.HISTORY_NAME).stat().st_mode & 0o040
    assert doctor()[0] == "READY"
    (data / "mediabot.db").chmod(0o640)
    verdict, found = doctor()
    assert (verdict, f"other users can read {data}/mediabot.db" in found) == ("UNSAFE", True)
