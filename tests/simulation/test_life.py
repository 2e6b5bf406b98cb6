import pytest

from mediabot.core.network import delivered
from mediabot.core.network.deliveries import _Delivery
from mediabot.core.network.outbox import Outbox
from mediabot.irc.message import Message
from tests.simulation.judge import FLAGS, LEVELS, marker
from tests.simulation.life import Simulation

LOST = "a message that was promised arrives"
ITEM_LOST = "an item that was promised arrives"
REPEATED = "it comes again only after dying in flight"
UNHEARD = "its reader is there"
ATTACKS_AND_PAGES = {
    "a wave is removed",
    "a takeover is undone",
    "a lock and its bans end",
    "a filter kicks",
    "an announcement comes once a turn",
    "a page is for its channel's people",
}


@pytest.mark.invariant
def test_days_of_anything_leak_nothing_and_fill_nothing(tmp_path):
    simulation = Simulation(tmp_path, seed=1)
    simulation.live(days=3, events=200)
    assert list(simulation.judge.faults) == []
    # Silence would pass too.
    kinds = [*FLAGS, *LEVELS, "script", "forben"]
    assert simulation.judge.checked.keys() >= ATTACKS_AND_PAGES
    assert {LOST, *(f"{kind} allowed" for kind in kinds)} <= simulation.judge.checked.keys()


class DeliveriesOnly(Simulation):
    def _weights(self):
        return {
            self.promises.make_one: 10,
            self.promises.stir: 15,
            self._wait: 10,
            self._mute_the_bot: 4,
            self._break_the_link: 0.4,
            self._lock_the_database: 0.6,
        }


def judge_of_a_day(folder, seed=1):
    simulation = DeliveriesOnly(folder, seed)
    simulation.live(days=1, events=80)
    return simulation.judge


def test_promises_are_kept_through_mutes_dead_links_and_locks(tmp_path):
    judge = judge_of_a_day(tmp_path)
    assert list(judge.faults) == []
    assert {LOST, ITEM_LOST, REPEATED, UNHEARD} <= judge.checked.keys()


def take_failure_for_success(reason):
    def sabotage(monkeypatch):
        say = Outbox.say

        def careless(*arguments, taken=None, **options):
            told = taken and (lambda failure: taken(None if failure == reason else failure))
            say(*arguments, taken=told, **options)

        monkeypatch.setattr(Outbox, "say", careless)

    return sabotage


@pytest.mark.parametrize(
    ("sabotage", "rule"),
    [
        (take_failure_for_success("refused"), LOST),
        (take_failure_for_success("refused"), ITEM_LOST),
        (take_failure_for_success("irc_disconnected"), LOST),
        (lambda patch: patch.setattr(delivered, "_write", lambda *_: None), REPEATED),
        (lambda patch: patch.setattr(_Delivery, "veto", lambda _: None), UNHEARD),
    ],
    ids=["mute", "muted feed", "dead link", "no receipts", "no guard"],
)
def test_the_judge_notices_a_broken_delivery(tmp_path_factory, monkeypatch, sabotage, rule):
    sabotage(monkeypatch)
    # Not every day has the mute or the dead link at the moment that shows the fault.
    judges = (judge_of_a_day(tmp_path_factory.mktemp("day"), seed) for seed in range(1, 5))
    assert any(fault.startswith(rule) for judge in judges for fault in judge.faults)


@pytest.mark.parametrize(
    ("quoted", "is_accepted"), [("#lab :{}1", True), ("#lab :{}12", False), ("#other :{}1", False)]
)
def test_a_kicks_reason_may_be_quoted_only_where_that_kick_left(tmp_path, quoted, is_accepted):
    simulation = Simulation(tmp_path, seed=1).start()
    simulation.advance(60)
    judge, reason = simulation.judge, marker("kick", "sam")
    judge.line(Message(f"KICK #lab ben :{reason}1"))
    assert judge.faults.popitem()[0].startswith("kick allowed")  # sam has no rights.
    judge.line(Message(f"PRIVMSG {quoted.format(reason)}"))
    simulation.stop()
    assert (not judge.faults) == is_accepted
