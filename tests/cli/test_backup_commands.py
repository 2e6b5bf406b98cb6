from pathlib import Path

from mediabot.cli import backup
from mediabot.store.accounts import Level
from mediabot.store.files import lock_folder


def test_back_up_while_it_runs_and_restore_once_it_has_stopped(run, bot, monkeypatch):
    monkeypatch.setattr(backup, "PROGRESS_SECONDS", 0)
    conf = ["--conf", bot.conf]
    bot.login("ann", Level.OWNER)
    status, output = run("backup", *conf)
    name = Path(output.split()[0]).name
    assert (status, "mediabot.db: 100%" in output) == (0, True)
    assert run("backup", "--list", *conf)[1].endswith(f"MiB  {name}\n")
    bot.login("ben")
    with lock_folder(str(bot.conf.parent / "data")):
        assert run("restore", name, "--check", *conf)[0] == 0
        assert "stop it first" in run("restore", name, *conf)[1]
    bot.stop()
    assert name in run("restore", "yesterday", *conf)[1]
    assert "what was there is kept in" in run("restore", name, *conf)[1]
    assert bot.start().query("SELECT name FROM account") == [("ann",)]


def test_there_may_be_nothing_to_back_up(run, make_bot):
    conf = make_bot(start=False).conf
    status, output = run("backup", "--conf", conf)
    assert (status, "there is no database" in output) == (1, True)
    assert list(conf.parent.iterdir()) == [conf]
