import pytest

from mediabot.features.talkers.observer import Observer
from mediabot.features.talkers.policy import spark_veto
from mediabot.testing.fake_server import source
from tests.support.stage import ARMED

PROBE = 300
PEOPLE = ["ann", "ben", "cat", "dan", "eve", "fay"]


@pytest.fixture
def stage(stage):
    stage.chanset("+Spark")
    for nick in PEOPLE[2:]:
        stage.join(nick)
    return stage


def talk(stage, people=3):
    for nick in PEOPLE[:people]:
        stage.type(nick, f"about owls, says {nick}")


def wait_for_request(stage, most=20_000):
    """Return the seconds until Spark asks the model, or None."""
    for waited in range(PROBE, most, PROBE):
        stage.advance(PROBE + 0.001)
        if stage.http.waiting:
            return waited
    return None


@pytest.mark.parametrize(
    ("people", "silence", "kind"),
    [(1, 2400, "aside"), (2, 1800, "callback"), (3, 1200, "callback"), (6, 900, "callback")],
)
def test_it_speaks_after_a_silence_that_suits_the_audience(stage, people, silence, kind):
    talk(stage, people)
    assert wait_for_request(stage) == silence
    assert stage.document["kind"] == kind
    assert len(stage.document.get("history", ())) == (people if kind == "callback" else 0)
    stage.model_says("REPLY: So, owls?")
    assert stage.spoken() == ["[AI] So, owls?"]
    assert stage.trail("spark") == [
        *("skip/not_quiet", "consider/eligible", "reply/model_reply", "emit/authorized"),
        *("sent/delivered", "pause/delivered"),
    ]


@pytest.mark.parametrize("who", ["nobody", "bots", "commands", "leavers", "before a kick"])
def test_it_does_not_talk_to_an_empty_room(stage, who):
    if who == "bots":
        stage.type("robo", "beep beep")
    elif who == "commands":
        stage.type("ann", "!nothing")
    elif who != "nobody":
        talk(stage, 2)
        if who == "leavers":
            stage.hear(f":{source('ann')} QUIT", f":{source('ben')} PART #lab")
        else:
            stage.kick()
            stage.rejoin()
    assert wait_for_request(stage, 5000) is None


def test_wit_s_switch_does_not_arm_it(stage):
    stage.reload("[main]\nWIT_SEND_ARMED=1")
    talk(stage)
    wait_for_request(stage)
    stage.model_says("REPLY: So, owls?")
    assert stage.spoken() == []
    assert "no_send/kill_switch" in stage.trail("spark")
    assert wait_for_request(stage) >= 2700


@pytest.mark.parametrize("waiting", ["for the model", "in the outbox"])
@pytest.mark.parametrize(
    ("line", "spoken"),
    [
        (f":{source('ann')} PRIVMSG #lab :back", []),
        (f":{source('ann')} PRIVMSG #lab :!nothing", []),
        (f":{source('ann')} PRIVMSG #lab :\x01ACTION yawns\x01", []),
        (f":{source('ann')} NOTICE #lab :back", []),
        (f":{source('robo')} PRIVMSG #lab :beep", ["[AI] So, owls?"]),
        (f":{source('olga')} PRIVMSG #other :hello", ["[AI] So, owls?"]),
    ],
)
def test_any_human_line_cancels_it(stage, waiting, line, spoken):
    talk(stage)
    wait_for_request(stage)
    stage.clog()
    steps = [lambda: stage.hear(line), lambda: stage.model_says("REPLY: So, owls?")]
    for step in steps if waiting == "for the model" else steps[::-1]:
        step()
    stage.advance(30)
    assert stage.spoken() == spoken
    assert stage.trail("spark")[-1] == ("pause/delivered" if spoken else "pause/superseded")


def test_unanswered_it_tries_an_aside_and_then_leaves_the_room_in_peace(stage):
    talk(stage)
    kinds = []
    while wait_for_request(stage):
        kinds.append(stage.document["kind"])
        stage.model_says("REPLY: Anybody?")
    assert kinds == ["callback", "aside"]
    assert stage.trail("spark")[-1] == "skip/no_human_activity"


def test_it_backs_off_further_at_each_miss_until_somebody_answers(stage):
    stage.reload(ARMED + "SPARK_MIN_SILENCE_SECONDS=60")

    def next_spark():
        """People talk every so often, but never just after a spark."""
        began = stage.clock.elapsed
        while not wait_for_request(stage, 1000):
            talk(stage)
        stage.model_says("REPLY: Anybody?")
        return stage.clock.elapsed - began

    next_spark()
    for pause in (2700, 5400, 14400, 28800, 28800):
        assert pause <= next_spark() < pause + 2 * PROBE
    stage.type("ann", "me!")
    assert stage.trail("spark")[-1] == "pause/engaged"
    for pause in (3600, 2700):
        assert pause <= next_spark() < pause + 2 * PROBE


def test_a_provider_s_failure_is_not_retried_at_once(stage):
    talk(stage)
    wait_for_request(stage)
    assert wait_for_request(stage) == 1200


def test_it_gives_way_to_wit_and_to_its_own_last_spark(stage):
    talk(stage)
    watch = stage.bot.service(Observer).watch(stage.room())
    assert spark_veto(watch, sparking=True, cooling_down=True) == "event_active"
    stage.chanset("+Wit")
    talk(stage)
    assert spark_veto(watch, sparking=False, cooling_down=True) == "wit_pending"
    stage.model_says("NO_REPLY")
    assert spark_veto(watch, sparking=False, cooling_down=True) == "cooldown"


def test_it_waits_for_a_flood_to_pass(stage):
    talk(stage)
    stage.advance(1190)
    for _ in range(20):
        stage.type("robo", "spam")
    stage.advance(10.1)
    assert stage.trail("spark")[-1] == "skip/flood_suppression"
    assert wait_for_request(stage) == PROBE
