import re
from pathlib import Path

import pytest

from mediabot import built_in
from mediabot.cli import perl_settings as perl
from mediabot.config import ini

PERL = Path(__file__).with_name("perl.ini")


def parts(report):
    return {part.partition(":")[0]: " ".join(part.split()) for part in report.split("\n\n")}


def test_each_key_is_placed_once_and_no_secret_is_shown(run):
    status, report = run("check", "--conf", PERL)
    found = parts(report)
    assert status == 78
    assert (
        "MAIN_PROG_CMD_CHAR, PARTYLINE_PORT, WIT_IGNORE_NICKS, PLUGIN_AUTOLOAD"
        in found["Carries over"]
    )
    renamed = found["Renamed, and not read until you change it"]
    assert "line 28: [meta_ai] CLAUDE_MODEL is now [anthropic] MODEL" in renamed
    assert "is now [connection] UNET_CSERVICE_USERNAME" in renamed
    assert "[radio] (there is no radio) HOST" in found["Unused, and safe to delete"]
    assert "line 5: LANG: expected en, " in found["Must be corrected"]
    assert "CONN_SERVER" in found["Must be added"]
    for block in ini.parse(PERL.read_text())[0]:
        assert all(entry.key in report for entry in block.entries)
    assert not re.search("swordfish|unknown", report)


def test_following_the_report_gives_a_file_that_runs(run, tmp_path):
    added = "[connection]\nCONN_SERVER=irc.test\nCONN_CHANNELS=#lab"
    text = PERL.read_text().replace("LANG=eo", "").replace("[connection]", added)
    (tmp_path / "old.conf").write_text(text, encoding="utf-8-sig", newline="\r\n")
    status, report = run("check", "--conf", tmp_path / "old.conf")
    assert (status, "Must be" in report, "The bot can run" in report) == (0, False, True)


def test_run_points_to_the_report(run, monkeypatch):
    monkeypatch.setattr("mediabot.app.start_logging", lambda: None)
    advice = f"{PERL} is from the Perl Mediabot: `mediabot check` tells what to change\n"
    assert run("run", "--conf", PERL) == (78, advice)


@pytest.mark.parametrize(("old", "new"), perl.RENAMED.items())
def test_a_renamed_key_is_gone_and_its_new_name_exists(old, new):
    declared = {
        f"{name}.{key}" for name, each in built_in.sections().items() for key in each.settings
    }
    assert old not in declared
    assert re.sub(r"\[(\w+)\] (\w+).*", r"\1.\2", new) in declared
