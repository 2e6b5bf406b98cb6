"""The script bridge against real perl, python3 and tclsh."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mediabot.features.scripts import runner
from mediabot.features.scripts.actions import Scene
from mediabot.features.scripts.protocol import data_of
from mediabot.irc.isupport import ISupport
from tests.support.ircd import Ircd
from tests.support.live import ENVIRONMENT, BotProcess, Client, mediabot
from tests.support.outside import ROOT, program, wait_until
from tests.support.scripts import ALL_GATES, APPLY, SIX_ROUTES, bridge

SCENE = Scene("#lab", ISupport(), "mediabot!bot@bot.example")
ANSWER = """print '{"actions":[{"type":"reply","text":"done"}]}';"""
NOTE_PID = 'open my $file, ">>", "$0.pids"; print $file "$$\\n"; close $file;'


@pytest.fixture(autouse=True)
def _interpreters():
    for name in ("perl", "python3", "tclsh"):
        program(name)


@pytest.fixture
def execute(real, tmp_path):
    def execute(script, *args, text=None, nick="ann"):
        if text is not None:
            (tmp_path / script).write_text(text)
        run = runner.Run(script, "public_command", data_of("#lab", nick, args, command="x"))
        real[0].run(runner.execute(real[1], str(tmp_path), run, SCENE))
        return run

    return execute


def wait_for_the_end_of(pid_file):
    def is_gone(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
        except (FileNotFoundError, ProcessLookupError):
            return True

    pids = pid_file.read_text().split()
    assert pids
    wait_until(lambda: all(map(is_gone, pids)), "the script's processes to end")


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        ("sleep 60;", "timeout"),
        ("$SIG{TERM} = 'IGNORE'; 1 while 1;", "timeout"),
        (f"$SIG{{TERM}} = 'IGNORE'; fork; fork; {NOTE_PID} sleep 60;", "timeout"),
        (f"{ANSWER} close STDIN; close STDOUT; close STDERR; sleep 60;", "timeout"),
        ("kill 'STOP', $$;", "timeout"),
        ("print STDERR 'x' x 9999 while 1;", "timeout"),
        ("print 'x' x 9999 while 1;", "too_large"),
        (f"$| = 1; {ANSWER} kill 'KILL', $$;", "signal"),
        (f"{ANSWER} exit 3;", "exit"),
        ("close STDOUT;", "invalid"),
        ("print map { chr } 0 .. 255;", "invalid"),
        (f"print STDERR 'x' x 500_000; {ANSWER}", "ok"),
        (
            f"pipe my $r, my $w; unless (fork) {{ {NOTE_PID} close $w; sleep 60 }}"
            f" close $w; <$r>; {ANSWER}",
            "ok",
        ),
    ],
)
def test_a_misbehaving_script_costs_one_error_and_no_process(
    execute, tmp_path, monkeypatch, code, outcome
):
    if outcome == "timeout":
        monkeypatch.setattr(runner, "SCRIPT_SECONDS", 2)
    run = execute("bad.pl", text=f"{{ {NOTE_PID} }} {code}")
    assert run.outcome == outcome
    assert (len(run.errors), len(run.plan)) == ((0, 1) if outcome == "ok" else (1, 0))
    assert all(len(line) <= 240 for line in run.errors + run.stderr)
    wait_for_the_end_of(tmp_path / "bad.pl.pids")


def test_a_script_that_times_out_is_warned_first(execute, monkeypatch):
    monkeypatch.setattr(runner, "SCRIPT_SECONDS", 2)
    run = execute("tidy.pl", text="$SIG{TERM} = sub { print STDERR 'tidied'; exit 0 }; sleep 60;")
    assert (run.outcome, run.stderr) == ("timeout", ["tidied"])


def test_a_large_request_neither_jams_nor_needs_to_be_read(execute):
    counter = "print STDERR 'x' x 200_000; my $n = length <STDIN>;" + ANSWER.replace(
        "done", "' . $n . '"
    )
    assert int(execute("count.pl", "x" * 3_000_000, text=counter).plan[0].text) > 3_000_000
    assert execute("deaf.pl", "x" * 3_000_000, text=ANSWER).outcome == "ok"


@pytest.mark.invariant
def test_a_script_inherits_no_secret_and_no_open_file(execute, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    code = r"""print STDERR join(" ", grep { /hunter2/ } values %ENV), "-\n";
        print STDERR join(" ", grep { -e "/proc/$$/fd/$_" } 0 .. 99); print "{}";"""
    clean, descriptors = execute("look.pl", text=code).stderr
    assert (clean, descriptors) == ("-", "0 1 2")


def test_a_missing_interpreter_is_named(execute, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert execute("examples/hello_tcl.tcl").errors == [
        "cannot start tclsh: No such file or directory"
    ]


@pytest.mark.parametrize("script", ["hello_perl.pl", "hello_python.py", "hello_tcl.tcl"])
def test_a_nick_stays_text_in_each_language(execute, script):
    nick = 'a[exit]\\n"${x}é😀'
    run = execute(f"examples/{script}", '"nick":"eve"', nick=nick)
    assert [action.type for action in run.plan] == ["reply", "log"]
    assert run.plan[0].text.endswith(f", {nick}!")


@pytest.mark.parametrize(
    ("script", "words", "answer"),
    [
        ("roll.py", "", r"🎲 1d6 → [1-6]"),
        ("roll.py", "20D1000 - 9999", r"🎲 20d1000-9999 → -?\d+ \(.*\)"),
        ("roll.py", "0d6", "Usage.*"),
        ("roll.py", "many", "Usage.*"),
        ("choose.pl", "thé vert | thé vert", "ann: thé vert"),
        ("choose.pl", "one", "Usage.*"),
        ("eightball.tcl", "", "Usage.*"),
        ("countdown.py", "0", "Usage.*"),
        ("welcome.tcl", "", "Welcome to #lab, ann!"),
    ],
)
def test_the_examples(execute, script, words, answer):
    assert re.fullmatch(answer, execute(f"examples/{script}", *words.split()).plan[0].text)


def test_the_six_routes_on_a_real_server(tmp_path):
    with (
        Ircd("ngircd") as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port, SIX_ROUTES).start(),
    ):
        ann.expect(":mediabot.* JOIN")
        for name, language in [("hello", "Perl"), ("pyhello", "Python"), ("tclhello", "Tcl")]:
            assert ann.ask(f"!{name}") == f"Hello from {language}, ann!"
        total, first, second = map(int, re.findall(r"\d+", ann.ask("!proll 2d6+1"))[3:6])
        assert total == first + second + 1
        assert ann.ask("!p8ball will it work?").startswith("ann: ")
        assert ann.ask("!pchoose thé, café") in {"ann: thé", "ann: café"}


def test_events_timers_moderation_and_shutdown_on_a_real_server(tmp_path):
    scripts = tmp_path / "plugins/scripts"
    scripts.mkdir(parents=True)
    (scripts / "hang.pl").write_text(f"{NOTE_PID} sleep 60;")
    (scripts / "out.tcl").write_text(
        'puts {{"actions":[{"type":"topic","text":"calm"},{"type":"ban","mask":"ann!*@*"},'
        '{"type":"kick","nick":"ann","reason":"enough"}]}}'
    )
    settings = bridge(
        f"{ALL_GATES}ROUTES=wait=examples/countdown.py, hang=hang.pl, out=out.tcl\n"
        "EVENTS=join=examples/welcome.tcl\nCONFIG_join=greeting=Entrez donc"
    )
    with Ircd("ngircd") as ircd, BotProcess(tmp_path, ircd.port, settings).start() as bot:
        bot.wait_for_output("connected as mediabot")
        wait_until(lambda: _is_in_lab(ircd.port), "the bot to join first")
        with Client(ircd.port, "ann") as ann:
            ann.expect("PRIVMSG #lab :Entrez donc, ann!")
            assert ann.ask("!wait 1") == "ann: your 1 s are up."
            ann.send("PRIVMSG #lab :!hang")
            assert ann.ask("!echo awake") == "awake"
            ann.send("PRIVMSG #lab :!out")
            for line in ("TOPIC #lab :calm", r"MODE #lab \+b ann!", "KICK #lab ann :enough"):
                ann.expect(line)
        wait_until((scripts / "hang.pl.pids").exists, "the script to start")
        assert bot.stop() == 0
        wait_for_the_end_of(scripts / "hang.pl.pids")


COUNTERS = {
    "pl": """use JSON::PP; my $n = decode_json(<STDIN>)->{data}{storage}{n} + 1;
        print encode_json({actions => [{type => "reply", text => "pl $n"},
            {type => "store", data => {n => $n}}]});""",
    "tcl": """set n 0; regexp {"n":"?([0-9]+)} [read stdin] -> n; incr n
        puts [format {{"actions":[{"type":"store","data":{"n":%d}},
            {"type":"reply","text":"tcl %d"}]}} $n $n]""",
}


def test_sidecars_lose_no_update_and_outlast_a_restart_on_a_real_server(tmp_path):
    scripts = tmp_path / "plugins/scripts"
    scripts.mkdir(parents=True)
    for name, code in COUNTERS.items():
        commands = {name: {"help": "Count.", "level": 0}}
        manifest = {"api": 2, "name": name, "version": "1", "commands": commands}
        (scripts / f"{name}.{name}").write_text(code)
        (scripts / f"{name}.{name}.manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "plugin-data").mkdir()
    (tmp_path / "plugin-data/tally.json").write_text('{"counts":{"thé":40}}', "latin-1")
    settings = bridge(f"{APPLY}SIDECARS=pl.pl, tcl.tcl, examples/tally.py")
    with Ircd("ngircd") as ircd, Client(ircd.port, "ann") as ann:
        with BotProcess(tmp_path, ircd.port, settings).start():
            ann.expect(":mediabot.* JOIN")
            for name in COUNTERS:
                for _ in range(3):
                    ann.send(f"PRIVMSG #lab :!{name}")
                ann.expect(f":{name} 3")
            assert ann.ask("!tally thé") == "Tally for thé: 41"
            ann.send("PRIVMSG #lab :!untally thé")
            ann.expect("Log in first")
        with BotProcess(tmp_path, ircd.port, settings).start():
            ann.expect(":mediabot.* JOIN")
            assert [ann.ask("!pl"), ann.ask("!tcl")] == ["pl 4", "tcl 4"]
    shown = mediabot("script", "examples/tally.py", "thé", cwd=tmp_path).stdout
    assert re.search("(?s)tally 1.0; tally is for anyone.*Tally for thé: 42", shown)


def _is_in_lab(port):
    with Client(port, "scout", channel=None) as scout:
        scout.send("WHOIS mediabot")
        scout.expect(" 318 ")
        scout.send("QUIT")
        scout.expect("ERROR")
        return any("@#lab" in line for line in scout.heard)


def test_the_command_line_shows_request_plan_time_and_fault(tmp_path):
    (tmp_path / "plugins/scripts").mkdir(parents=True)
    (tmp_path / "plugins/scripts/oops.py").write_text("1 / 0")
    (tmp_path / "mediabot.conf").write_text(
        bridge("ROUTES=wait=examples/countdown.py\nCONFIG_wait=token=hunter2\nACTION_MODE=apply")
    )
    done = mediabot("script", "examples/countdown.py", "--timers", "5", cwd=tmp_path)
    assert done.returncode == 0
    assert re.search(
        r'(?s)request: .*"command":"wait".*"token":"\*\*\*".*plan: +timer countdown.ann: in 5 s\n'
        r'time: .* ms.*"timer_delay":"5".*are up.  \[held back: ALLOW_IRC is off\]',
        done.stdout,
    )
    failed = mediabot("script", "plugins/scripts/oops.py", cwd=tmp_path)
    assert failed.returncode == 1
    assert re.search(r"stderr: +ZeroDivisionError.*\nfault: +.* status 1\n", failed.stdout)


def test_a_copy_laid_out_as_pip_does_finds_the_examples(tmp_path):
    site = tmp_path / "lib/python3/site-packages"
    shutil.copytree(ROOT / "mediabot", site / "mediabot")
    shutil.copytree(ROOT / "plugins", tmp_path / "share/mediabot/plugins")
    output = subprocess.check_output(
        [sys.executable, "-m", "mediabot", "script", "examples/hello_tcl.tcl"],
        cwd=tmp_path,
        env={**ENVIRONMENT, "PYTHONPATH": str(site)},
        text=True,
    )
    assert "Hello from Tcl, ann!" in output
