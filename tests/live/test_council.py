"""The council as a process: on a real IRC server, over real HTTP, and against llama.cpp."""

import json

import pytest

from tests.support import llama
from tests.support.asking import WHY
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.vendors import HANG, SKY, SKY_URL, Raw

ANSWER = r"^:mediabot\S* PRIVMSG #lab :(.*)"
MODEL_SECONDS = 180


@pytest.fixture(scope="module")
def real_model():
    """The settings for a llama.cpp server. More lines of `[meta_ai]` may follow."""
    with llama.serve() as url:
        yield f"[local]\nBASE_URL={url}\nAPI_KEY={llama.KEY}\n[meta_ai]\nTIMEOUT={MODEL_SECONDS}\n"


def turn_on(bot, ann):
    bot.add_user("ann")
    bot.start()
    ann.expect(":mediabot.* JOIN")
    ann.login()
    assert "+MetaAI" in ann.ask("!chanset +MetaAI")


def test_a_first_answer_from_llama_cpp_on_a_real_server(real_model, tmp_path):
    with (
        Ircd("ngircd") as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port, real_model) as bot,
    ):
        turn_on(bot, ann)
        ann.send(f"PRIVMSG #lab :mediabot: {WHY}")
        answer = ann.expect(ANSWER, seconds=MODEL_SECONDS)[1]  # A notice may come first.
        assert answer.startswith("ann: [AI] (No sources) ")
        assert "outcome=usable status=200" in bot.output
        assert "sky" not in bot.output


def test_llama_cpp_returns_passage_identifiers_that_bind(real_model, vendors, shell):
    settings = real_model + vendors.settings("wikipedia").removeprefix("[meta_ai]\n")
    done = shell(settings, "ask", WHY, "--json", timeout=MODEL_SECONDS)
    result = json.loads(done.stdout)
    assert result["sources"] == [{"url": SKY_URL, "title": "A page", "passage": SKY}]
    assert result["steps"][-1]["evidence"] in {"accepted", "corrected"}


def test_llama_cpp_refuses_a_wrong_key(real_model, shell):
    done = shell(real_model.replace(llama.KEY, "wrong"), "probe")
    assert (done.returncode, "FAILED (access, HTTP 401" in done.stdout) == (1, True)


def test_a_researched_answer_arrives_and_commands_work_meanwhile(vendors, tmp_path):
    settings = vendors.settings(
        "openai", "anthropic", "gemini", "tavily", "shlink", shorturl="MIN_LENGTH=0"
    )
    vendors.script["gemini"].append(HANG)
    with (
        Ircd("ngircd") as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port, settings) as bot,
    ):
        turn_on(bot, ann)
        ann.send(f"PRIVMSG #lab :mediabot: {WHY}", "PRIVMSG #lab :!echo meanwhile")
        assert [ann.expect(ANSWER)[1] for _ in range(2)] == ["meanwhile", f"ann: [AI] {SKY}"]
        assert f"\x0312\x1f{vendors.url}/shlink/x1\x0f" in ann.expect(ANSWER)[1]
        assert SKY in ann.ask("mediabot: your sources?")
        assert "council=degraded contributors=2/3" in bot.output
    assert not vendors.refused


def test_ask_shows_the_answer_its_steps_and_its_passages(vendors, shell):
    settings = vendors.settings("openai", "gemini", "tavily", meta_ai="DAILY_LIMIT=2")
    assert shell(settings, "ask", *WHY.split()).stdout == f"{SKY}\n  {SKY_URL}\n"
    steps = shell(settings, "ask", WHY, "--steps").stdout
    assert all(word in steps for word in ("plan gemini", "search tavily", "took", "p1  "))
    spent = shell(settings, "ask", WHY, "--json")
    assert (spent.returncode, "DAILY_LIMIT" in json.loads(spent.stdout)["error"]) == (1, True)
    assert "!seen <nick>" in shell(settings, "ask", "syntax of seen").stdout
    assert "4000 characters" in shell(settings, "ask", "x" * 4001).stderr
    assert "mediabot probe" in shell("", "ask", WHY).stderr


def test_probe_tests_each_model_and_says_what_to_fix(vendors, shell):
    settings = vendors.settings("openai", "gemini", "tavily", gemini="FALLBACK_MODEL=spare")
    vendors.script["gemini"].append(Raw(404))
    done = shell(settings, "probe")
    assert done.returncode == 1
    assert [line.split(" (")[0].split(" in ")[0] for line in done.stdout.splitlines()] == [
        "openai gpt-6.1-sol: ok",
        "gemini gemini-3.8-flash: FAILED",
        "gemini spare: ok",
        "tavily: ok, 1 result(s)",
    ]
    assert "--list-models" in done.stdout
    assert "  model-c" in shell(settings, "probe", "--provider", "gemini", "--list-models").stdout
    other = shell(settings, "probe", "--provider", "openai", "--model", "owl")
    assert (other.returncode, vendors.calls[-1].model) == (0, "owl")
    assert "needs --provider" in shell(settings, "probe", "--model", "owl").stderr


def test_a_key_may_come_from_the_environment(vendors, shell):
    settings = vendors.settings("anthropic").replace("API_KEY=anthropic-key\n", "")
    keys = {"ANTHROPIC_API_KEY": "anthropic-key\n"}
    assert "or ANTHROPIC_API_KEY" in shell(settings, "probe").stdout
    assert shell(settings, "probe", env=keys).returncode == 0
    assert len(vendors.calls) == 1
