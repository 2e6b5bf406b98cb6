import pytest

from mediabot.core.bus import Bus, Stage, Subscription
from mediabot.runtime.tasks import Scope
from mediabot.testing.fakes import FakeLoop


@pytest.fixture
def bus():
    return Bus()


def listen(bus, callback, **options):
    return bus.add(Subscription(str, callback, Scope(FakeLoop(), "test"), **options))


def test_a_one_shot_listener_runs_once_even_in_a_nested_dispatch(bus):
    heard = []
    listen(bus, lambda event: bus.emit("inner") if event == "outer" else None)
    listen(bus, lambda event: heard.append(event) or bus.emit("innermost"), once=True)
    bus.emit("outer")
    assert heard == ["inner"]


def test_listeners_may_come_and_go_during_a_dispatch(bus):
    heard = []

    def swap(_):
        bus.remove(doomed)
        listen(bus, lambda event: heard.append(f"new {event}"))

    listen(bus, swap, once=True)
    doomed = listen(bus, lambda event: heard.append(f"doomed {event}"))
    bus.emit("first")
    bus.emit("second")
    assert heard == ["new second"]


def test_a_failing_listener_harms_no_other(bus, bugs):
    heard = []
    listen(bus, heard.append, stage=Stage.LAST)
    listen(bus, lambda _: 1 / 0)
    bus.emit("event")
    assert heard == ["event"]
    assert "ZeroDivisionError" in bugs.pop()
