import json

import pytest

from mediabot.config.reader import ConfigError
from mediabot.features.scripts.bridge import RUNNING_MAX
from mediabot.features.scripts.turns import WAITING_MAX
from mediabot.runtime.ports import Finished
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source
from mediabot.testing.harness import PASSWORD
from tests.support.scripts import ALL_GATES, APPLY, HELLO, bridge, plan, reply

ROUTE = f"ROUTES=hello={HELLO}\n"
PACED = "[antiflood]\nSEND_INTERVAL_MS=2000\n"


def requests(bot):
    return [json.loads(held.request.stdin) for held in bot.processes.all]


def run(bot, *actions, line="!hello"):
    bot.take()
    bot.type("ben", line)
    bot.processes.take().succeed(plan(*actions))
    return bot.take()


def view(bot, words):
    bot.login("ann", Level.OWNER)
    lines = bot.whisper("ann", words)
    while lines[-1].endswith("more)"):
        lines += bot.whisper("ann", "more")
    return "\n".join(lines)


def timer(name="t", delay=60):
    return {"type": "timer", "name": name, "delay": delay}


@pytest.mark.invariant
def test_routes_do_nothing_until_the_plugin_is_loaded(make_bot):
    bot = make_bot(bridge(ROUTE + APPLY).replace("AUTOLOAD=1", ""))
    bot.type("ben", "!hello")
    assert not bot.processes.all


def test_a_command_reaches_its_script_with_nothing_else(make_bot, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    bot = make_bot(bridge(f"{ROUTE}CONFIG_hello=a=1,2\nCONFIG_other=b=2"))
    bot.network.counts, bot.network.counted_at = {"users": 7, "other": 1}, bot.bot.now() - 2.5
    bot.type("ben", "!HÉllo  $(id) 'a b'")
    program = bot.processes.take().request
    assert (program.argv[0], len(program.argv), program.seconds) == ("perl", 2, 3)
    assert "secret" not in program.environment.values()
    assert requests(bot)[0]["data"] == {
        "command": "hello",
        "channel": "#lab",
        "target": "#lab",
        "nick": "ben",
        "args": ["$(id)", "'a", "b'"],
        "config": {"a": "1,2"},
        "network": {"users": 7, "age_seconds": 2.5},
    }


MODES = ["", APPLY, APPLY + "APPLY_REQUIRE_SCOPE=no"]


@pytest.mark.parametrize("mode", range(3))
@pytest.mark.parametrize(
    ("keys", "outcomes"),
    [
        (f"ROUTES=echo={HELLO}\nCOMMANDS=other", ["owned"] * 3),
        (f"COMMANDS=echo\nSCRIPT={HELLO}", ["owned"] * 3),
        ("COMMANDS=echo", ["not run"] * 3),
        (f"SCRIPT={HELLO}", ["runs", "not run", "owned"]),
        (f"COMMANDS=other\nSCRIPT={HELLO}", ["not run"] * 3),
    ],
)
def test_scope_and_ownership(make_bot, keys, outcomes, mode):
    bot = make_bot(bridge(f"{keys}\n{MODES[mode]}"))
    said = bot.tell("ben", "!echo built-in")
    expected = {"owned": (1, []), "runs": (1, ["built-in"]), "not run": (0, ["built-in"])}
    assert (len(bot.processes.all), said) == expected[outcomes[mode]]


def test_a_script_that_takes_everything_gets_no_password_and_nothing_private(make_bot):
    bot = make_bot(bridge(f"SCRIPT={HELLO}\n{MODES[2]}\n[main]\nBOT_NICKS=olga"))
    bot.type("ben", f"!login ben {PASSWORD}")
    bot.type("ben", f"!logni ben {PASSWORD}")
    bot.type("olga", "!hello", "#other")
    assert bot.whisper("ben", "echo private") == ["private"]
    assert not bot.processes.all


def test_an_observed_command_counts_once_against_the_flood_limit(make_bot):
    bot = make_bot(bridge(f"SCRIPT={HELLO}\n[antiflood]\nNICKFLOOD_MAX_COMMANDS=3"))
    said = [line for _ in range(5) for line in bot.tell("ben", "!echo x")]
    assert (said.count("x"), len(said), len(bot.processes.all)) == (3, 4, 3)


def test_a_route_is_known_to_help_and_refused_in_private(make_bot):
    bot = make_bot(bridge(ROUTE))
    assert "!hello [arguments]" in bot.tell("ben", "!help hello")[0]
    assert bot.whisper("ben", "hello") == ["That works in a channel only."]


EVERYTHING = [
    reply(),
    {"type": "notice", "text": "psst", "target": "ben"},
    {"type": "log", "level": "warn", "text": "noted"},
    {"type": "topic", "text": "new topic"},
    {"type": "ban", "mask": "ben!*@*"},
    {"type": "kick", "nick": "ben"},
    {"type": "unban", "mask": "ben!*@*"},
    {"type": "store", "data": {}},
]
TALK = ["PRIVMSG #lab :hi", "NOTICE ben :psst"]
BANS = ["MODE #lab +b ben!*@*", "MODE #lab -b ben!*@*"]


@pytest.mark.parametrize(
    ("keys", "sent", "logged"),
    [
        (ALL_GATES.replace("=apply", "=dry-run"), [], False),
        (ALL_GATES.replace("IRC=yes", "IRC=no"), [], True),
        (APPLY, TALK, True),
        (APPLY + "ALLOW_TOPIC=1", [*TALK, "TOPIC #lab :new topic"], True),
        (APPLY + "ALLOW_KICK=1", [*TALK, "KICK #lab ben :Removed by a script"], True),
        (APPLY + "ALLOW_BAN=1", [*TALK, *BANS], True),
    ],
)
def test_each_action_has_its_gates(make_bot, caplog, keys, sent, logged):
    assert run(make_bot(bridge(ROUTE + keys)), *EVERYTHING) == sent
    assert (f"{HELLO}: noted" in caplog.text) == logged


def test_a_scripts_ban_and_kick_are_reported(make_bot):
    bot = make_bot(bridge(ROUTE + ALL_GATES))
    run(bot, *EVERYTHING)
    rows = bot.query("SELECT action, details FROM audit WHERE actor = 'script:hello_perl'")
    assert rows == [
        ("ban", f"{source('ben')}: ben!*@*"),
        ("kick", f"{source('ben')}: Removed by a script"),
    ]


def test_an_invalid_plan_does_nothing_and_its_command_stays_owned(make_bot):
    bot = make_bot(bridge(f"ROUTES=echo={HELLO}\n{APPLY}"))
    assert run(bot, reply(), reply(target="@#other"), line="!echo x") == []
    assert "action 2: target is not the channel" in view(bot, "scriptdryrun last")


def test_output_is_split_and_stays_text(make_bot):
    bot = make_bot(bridge(ROUTE + ALL_GATES))
    bot.chanset("+NoColors")
    topic = {"type": "topic", "text": "é" * 300}
    sent = run(bot, reply("\x01DCC \x034x\x01"), reply("!op"), reply("é" * 400), topic)
    texts = [line.partition(" :")[2] for line in sent]
    assert (texts[:2], "".join(texts[2:]), len(texts)) == (["DCC x", "\u200b!op"], "é" * 400, 4)


def test_a_kick_waits_for_the_warning_before_it(make_bot):
    bot = make_bot(bridge(ROUTE + ALL_GATES + PACED))
    sent = run(bot, *[reply()] * 7, {"type": "kick", "nick": "ben", "reason": "out"})
    bot.advance(60)
    verbs = [line.split()[0] for line in sent + bot.take()]
    assert [verb for verb in verbs if verb in {"PRIVMSG", "KICK"}] == ["PRIVMSG"] * 7 + ["KICK"]


def _fail_a_reload(bot):
    with pytest.raises(ConfigError):
        bot.reload(bridge(f"{ROUTE}ACTION_MODE=apply\nALLOW_IRC=no\nnonsense\n{PACED}"))


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("meanwhile", "all_leave"),
    [
        (lambda bot: bot.reload(bridge(ROUTE + APPLY + PACED)), True),
        (lambda bot: bot.reload(bridge(f"{ROUTE}ACTION_MODE=apply\n{PACED}")), False),
        (lambda bot: bot.reload(bridge(f"{ROUTE}ALLOW_IRC=yes\n{PACED}")), False),
        (lambda bot: bot.reload(bridge(APPLY + PACED)), False),
        (lambda bot: bot.reload(PACED), False),
        (_fail_a_reload, False),
        (lambda bot: bot.hear(f":{source('ann')} KICK #lab mediabot :out"), False),
        (lambda bot: bot.hear(f":{source('ben')} NICK gone", f":{source('ann')} NICK ben"), False),
    ],
)
def test_the_gates_are_asked_again_as_each_line_leaves(make_bot, meanwhile, all_leave):
    bot = make_bot(bridge(ROUTE + APPLY + PACED))
    bot.advance(30)
    early = len(run(bot, *[reply(target="ben")] * 10))
    meanwhile(bot)
    bot.advance(60)
    assert 0 < early < 10
    assert len(bot.said("ben")) == (10 - early if all_leave else 0)


def test_a_run_begun_in_dry_run_is_never_applied(make_bot):
    bot = make_bot(bridge(ROUTE))
    bot.type("ben", "!hello")
    bot.reload(bridge(ROUTE + APPLY))
    bot.processes.take().succeed(plan(reply()))
    assert bot.said() == []


def test_runs_past_the_limit_wait_and_then_fail(make_bot):
    bot = make_bot(bridge(ROUTE + APPLY))
    for number in range(RUNNING_MAX + WAITING_MAX + 1):
        bot.type("ben", f"!hello {number}")
    assert "busy" in view(bot, "scriptdryrun last")
    while bot.processes.waiting:
        assert len(bot.processes.waiting) <= RUNNING_MAX
        bot.processes.take().succeed(plan())
    order = [int(request["data"]["args"][0]) for request in requests(bot)]
    assert order == list(range(RUNNING_MAX + WAITING_MAX))
    assert run(bot, reply()) == ["PRIVMSG #lab :hi"]


def test_a_timer_runs_the_script_again_once_with_the_data_that_it_had(make_bot):
    bot = make_bot(bridge(f"{ROUTE}{APPLY}CONFIG_hello=k=old"))
    run(bot, timer(), line="!hello tea")
    bot.reload(bridge(f"{ROUTE}{APPLY}CONFIG_hello=k=new"))
    assert f"t in 1 min: {HELLO} (command, #lab)" in view(bot, "scriptdryrun timers")
    bot.advance(60.1)
    first, second = requests(bot)
    assert second["event"] == "timer"
    assert second["data"] == {**first["data"], "timer_name": "t", "timer_delay": "60"}
    bot.processes.take().succeed(plan(timer("again"), reply("ready")))
    assert bot.said("#lab") == ["ready"]
    last = view(bot, "scriptdryrun last")
    assert "(timer:t, #lab, apply)" in last
    assert "cannot set another" in last


def test_timers_are_few_and_their_names_unique(make_bot):
    bot = make_bot(bridge(ROUTE + APPLY))
    assert run(bot, *map(timer, "aabcde"), reply()) == ["PRIVMSG #lab :hi"]
    last = view(bot, "scriptdryrun last")
    assert "planned 7, applied 5" in last
    assert "one of that name is pending" in last
    assert "4 are pending" in last


@pytest.mark.parametrize(
    ("commands", "runs"),
    [
        (["plugins disable ScriptDryRun", "plugins enable ScriptDryRun"], 2),
        (["plugins disable ScriptDryRun"], 1),
        (["plugins unload ScriptDryRun", "plugins load ScriptDryRun"], 1),
        (["scriptdryrun canceltimers"], 1),
    ],
)
def test_what_ends_a_timer(make_bot, commands, runs):
    bot = make_bot(bridge(ROUTE + APPLY))
    run(bot, timer())
    for command in commands:
        view(bot, command)
    bot.advance(61)
    assert len(bot.processes.all) == runs


@pytest.mark.parametrize(("before", "after"), [("", APPLY), (APPLY, "")])
def test_a_timer_needs_apply_mode_at_both_ends(make_bot, before, after):
    bot = make_bot(bridge(ROUTE + before))
    run(bot, timer())
    bot.reload(bridge(ROUTE + after))
    bot.advance(61)
    assert len(bot.processes.all) == 1


def test_unloading_ends_running_scripts(make_bot):
    bot = make_bot(bridge(ROUTE + APPLY))
    for _ in range(RUNNING_MAX + 2):
        bot.type("ben", "!hello")
    bot.reload("")
    assert (bot.processes.waiting, len(bot.processes.all)) == ([], RUNNING_MAX)
    assert bot.bot.commands.find("hello")[0] is None


EVENTS = "EVENTS=" + ",".join(f"{name}={HELLO}" for name in ("join", "part", "topic", "kick"))
ANN = {"nick": "ann", "ident": "ann", "host": "ann.example"}


@pytest.mark.parametrize(
    ("line", "event", "fields"),
    [
        ("JOIN #lab", "join", ANN),
        ("PART #lab", "part", ANN),
        ("PART #lab :bye", "part", {**ANN, "message": "bye"}),
        ("TOPIC #lab :new", "topic", {**ANN, "topic": "new"}),
        ("KICK #lab ben :out", "kick", {"nick": "ann", "kicked": "ben", "message": "out"}),
    ],
)
def test_events_and_their_data(make_bot, line, event, fields):
    bot = make_bot(bridge(f"{EVENTS}\n{APPLY}"))
    bot.hear(f":{source('ann')} {line}")
    data = {"channel": "#lab", "target": "#lab", "args": [], **fields}
    assert requests(bot) == [{"protocol": "mediabot-script-v1", "event": event, "data": data}]
    bot.processes.take().succeed(plan(reply()))
    assert bot.said("#lab") == ["hi"]


def test_the_bots_own_events_are_skipped(make_bot):
    bot, me = make_bot(bridge(EVENTS)), ":mediabot!bot@bot.example"
    bot.hear(f"{me} TOPIC #lab :x", f"{me} KICK #lab ben", f"{me} PART #other")
    bot.hear(f":{source('ann')} KICK #lab mediabot")
    assert not bot.processes.all


def test_one_run_for_each_event_and_channel_in_a_cooldown(make_bot):
    bot = make_bot(bridge(EVENTS))
    for nick, channel in [("a", "#lab"), ("b", "#lab"), ("c", "#other")]:
        bot.join(nick, channel)
    shown = view(bot, "scriptdryrun events")
    assert "run 2, dropped in cooldown 1" in shown
    assert "Cooldown: join #other, 10 s" in shown
    bot.advance(10.1)
    bot.join("d")
    view(bot, "scriptdryrun clearevents")
    bot.join("e")
    assert [request["data"]["nick"] for request in requests(bot)] == ["a", "c", "d", "e"]


@pytest.mark.invariant
def test_no_view_or_log_shows_a_credential(make_bot, caplog):
    bot = make_bot(bridge(f"{ROUTE}{APPLY}CONFIG_hello=api_key=hunter2; hook=https://x.test/hush"))
    bot.type("ben", "!hello")
    bot.processes.take().succeed(Finished(1, b"", b"\x1b[2J hunter2 https://x.test/hush " * 99))
    shown = view(bot, "scriptdryrun last")
    assert "exit code 1" in shown
    assert "stderr: *** ***" in shown
    assert len(shown.partition("stderr: ")[2]) < 260
    run(bot, {"type": "log", "text": "used hunter2"})
    for words in ("scriptdryrun", "scriptdryrun last", "scriptdryrun config", "plugins config"):
        shown += view(bot, words)
    assert "hello: api_key, hook" in shown
    assert "hunter2" not in shown + caplog.text
    assert "hush" not in shown + caplog.text


def test_status_counts_commands_and_names_a_bad_route(make_bot):
    bot = make_bot(bridge(f"COMMANDS=hello,idle\nROUTES=hello={HELLO},bad=../x.pl"))
    for line in ("!hello", "!idle", "!echo x"):
        bot.type("ben", line)
    bot.advance(4)
    shown = view(bot, "scriptdryrun status")
    assert "ACTION_MODE=dry-run ALLOW_IRC=no" in shown
    assert "observed 3, skipped 1, filtered 1" in shown
    assert "Last outcome: timeout" in shown
    assert "'../x.pl' is refused" in shown


def test_reload_lists_what_changed(make_bot):
    bot = make_bot(bridge(ROUTE))
    bot.conf.write_text(bot.conf.read_text().replace(ROUTE, f"{ROUTE}{APPLY}CONFIG_hello=a=1\n"))
    assert "changed: ACTION_MODE, ALLOW_IRC, CONFIG_hello" in view(bot, "scriptdryrun reload")
    assert run(bot, reply()) == ["PRIVMSG #lab :hi"]


def test_the_perl_bots_dry_run_example_runs_its_script_and_sends_nothing(make_bot):
    example = (
        "#[plugins]\n#AUTOLOAD=0\n#ENABLED=Mediabot::Plugin::ScriptDryRun\n\n"
        "#[plugins.ScriptDryRun]\n#COMMANDS=hello\n#ROUTES=hello=examples/hello_perl.pl\n"
        "#ACTION_MODE=dry-run\n#ALLOW_IRC=no\n#APPLY_REQUIRE_SCOPE=yes\n"
    )
    for settings in (example, example.replace("#", "")):
        bot = make_bot(settings)
        bot.type("ben", "!hello")
        assert (bot.processes.all, bot.bot.config.warnings) == ([], ())
    bot.reload(example.replace("#", "").replace("AUTOLOAD=0", "AUTOLOAD=1"))
    assert run(bot, reply()) == []
    assert "planned 1, applied 0" in view(bot, "scriptdryrun last")


def test_a_command_addressed_to_the_bot_reaches_a_script_under_its_own_name(make_bot):
    bot = make_bot(bridge(f"SCRIPT={HELLO}"))
    assert bot.tell("ben", "mediabot: !echo hi") == ["hi"]
    assert [(each["data"]["command"], each["data"]["args"]) for each in requests(bot)] == [
        ("echo", ["hi"])
    ]
