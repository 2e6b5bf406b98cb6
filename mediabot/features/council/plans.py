"""Asks all the contributors at once, and does not wait long for the last of them.

Plans come back in configured order, so the order of arrival never picks the query.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mediabot.plugin import Future, Loop, Task, any_done, plain, sleep
from mediabot.services.ai import wire
from mediabot.services.ai.cleaning import clean
from mediabot.services.ai.providers import Provider
from mediabot.services.ai.vendors import Prompt, Reply
from mediabot.services.ai.wire import Failure, text_at

from .search import QUERY_MAX_CHARS

GRACE_SHARE = 0.5  # Late providers get 50% more time than the quorum took, within these bounds:
GRACE_SECONDS = (0.5, 2.0)


class Plan(NamedTuple):
    wants_research: bool
    query: str
    answer: str


class Round(NamedTuple):
    plans: dict[Provider, Plan]
    failures: dict[str, str]  # The reason for each provider that has no plan.


def read_plan(reply: Reply) -> Plan:
    fields = wire.object_in(reply.text)
    route, answer = text_at(fields, "route"), clean(text_at(fields, "answer"))
    if route not in {"research", "conversation"}:
        raise Failure("unusable", "malformed_plan")
    return Plan(route == "research", plain(text_at(fields, "query")[:QUERY_MAX_CHARS]), answer)


async def gather(loop: Loop, providers: Sequence[Provider], quorum: int, prompt: Prompt) -> Round:
    started = loop.clock.monotonic()
    grace: Future[None] | None = None

    def is_late() -> bool:
        return grace is not None and grace.done and not grace.error

    tasks = {
        provider: Task(loop, provider.ask("plan", prompt, provider.seconds, read_plan, is_late))
        for provider in providers
    }
    try:
        while (waiting := [task for task in tasks.values() if not task.done]) and not is_late():
            if grace is None and sum(t.done and not t.error for t in tasks.values()) >= quorum:
                share = (loop.clock.monotonic() - started) * GRACE_SHARE
                grace = sleep(loop, sorted([share, *GRACE_SECONDS])[1])
            await any_done([*waiting, grace] if grace else waiting)
    finally:
        for task in tasks.values():
            task.cancel()
        if grace:
            grace.cancel()
    result = Round({}, {})
    for provider, task in tasks.items():
        if not task.done or isinstance(task.error, Failure):
            result.failures[provider.name] = getattr(task.error, "reason", "late")
        else:
            result.plans[provider] = task.result().value
    return result
