import weakref

import pytest

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import RATE_KEYS_MAX, RateLimit, back_off
from mediabot.runtime.tasks import Cancelled, Future, Scope, Task, any_done, sleep, within
from mediabot.testing.fakes import FakeLoop


@pytest.fixture
def loop():
    return FakeLoop()


def test_timers_fire_in_order_unless_cancelled(loop):
    fired = []
    loop.call_later(2, lambda: fired.append("late"))
    loop.call_later(1, lambda: fired.append("early"))
    for _ in range(500):
        loop.call_later(1, lambda: fired.append("cancelled")).cancel()
    loop.advance(1.5)
    assert fired == ["early"]
    loop.advance(1)
    assert fired == ["early", "late"]


def test_a_failing_callback_harms_no_other(loop, bugs):
    ran = []
    loop.call_soon(lambda: 1 / 0)
    loop.call_soon(lambda: ran.append(True))
    loop.settle()
    assert ran
    assert "ZeroDivisionError" in bugs.pop()


def test_a_deadline_cancels_the_work(loop):
    cancelled = []
    work = Future(on_cancel=lambda: cancelled.append(True))
    with pytest.raises(Unavailable, match="timeout"):
        loop.finish(within(loop, 5, work), 6)
    assert cancelled


def test_work_in_time_gives_its_result(loop):
    work = Future()
    loop.call_later(4, lambda: work.succeed(42))
    assert loop.finish(within(loop, 5, work), 4.5) == 42


def test_cancelling_runs_clean_up_and_spares_what_was_only_watched(loop):
    shared, steps = Future(), []

    async def flow():
        try:
            await any_done([shared])
        except Exception:
            steps.append("swallowed")
        finally:
            await sleep(loop, 1)
            steps.append("cleaned")

    task = Task(loop, flow())
    task.cancel()
    loop.advance(2)
    assert (steps, type(task.error), shared.done) == (["cleaned"], Cancelled, False)


def test_a_task_cancelled_between_a_result_and_its_turn_does_not_go_on(loop):
    work, steps = Future(), []

    async def flow():
        steps.append(await work)

    task = Task(loop, flow())
    work.succeed("too late")
    task.cancel()
    loop.settle()
    assert (steps, task.done) == ([], True)


def test_a_job_never_overlaps_itself_and_ends_with_its_scope(loop):
    scope, starts = Scope(loop, "test"), []

    async def job():
        starts.append(round(loop.clock.elapsed))
        await sleep(loop, 15)

    scope.every(10, job)
    loop.advance(35)
    scope.close()
    loop.advance(100)
    assert (starts, scope.tasks) == ([10, 30], set())


def test_a_rate_limit_slides_and_stays_bounded(loop):
    limit = RateLimit(loop.clock)
    assert limit.take("ann", 2, 10)
    loop.advance(6)
    assert [limit.take("ann", 2, 10) for _ in range(2)] == [True, False]
    assert limit.wait("ann", 2, 10) == 4
    for number in range(RATE_KEYS_MAX):
        limit.take(number, 1, 10)
    assert limit.wait("ann", 2, 10) == 0
    assert [back_off(failures, 2, 300) for failures in (0, 3, 10**6)] == [2, 16, 300]


def test_a_rate_limit_lets_go_of_windows_that_have_ended_and_of_no_other(loop):
    class Guest:
        pass

    limit, gone = RateLimit(loop.clock), Guest()
    assert limit.take(gone, 1, 10)
    assert limit.take("slow", 1, 100)
    remembered = weakref.ref(gone)
    del gone
    loop.advance(11)
    assert limit.take("quick", 1, 10)
    assert remembered() is None
    assert limit.wait("slow", 1, 100) == pytest.approx(89)
