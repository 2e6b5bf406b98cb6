"""Scenarios that time answers. A delay of None means that the answer never came."""

import asyncio
import math

from tests.bench.live.people import now
from tests.bench.peers import BenchError

REST_SECONDS = 12  # Lets the flood allowances of the bot and the server refill.
GRACE_SECONDS = 40
LONG_TEXT_BYTES = 420  # The line that holds it is about 450 bytes.


async def _fill_channels(stage, count):
    """Put one person and the bot in each channel. Return them, and the bot's time to be ready."""
    channels = {f"#room{n}": person for n, person in enumerate(await stage.connect_people(count))}
    if not all(await asyncio.gather(*(person.join(name) for name, person in channels.items()))):
        raise BenchError("somebody could not join")
    ready = await stage.start_bot(channels)
    await asyncio.sleep(REST_SECONDS)
    return channels, ready


async def _ask_on_schedule(stage, channels, schedule, seconds):
    """Give each `(after, channel, text)` at its time, and wait `seconds` in all."""
    end = now() + seconds

    async def ask(after, channel, text):
        await asyncio.sleep(after)
        return await stage.echo(channels[channel], channel, text, end - now())

    return await asyncio.gather(*(ask(*entry) for entry in schedule))


def percentile(delays, share):
    ranked = sorted(delays, key=lambda delay: math.inf if delay is None else delay)
    return ranked[math.ceil(share * len(ranked)) - 1]


def _percent_within(delays, seconds):
    return round(100 * sum(d is not None and d <= seconds for d in delays) / len(delays))


async def busy(stage):
    """75 commands in 90 s, at random over 30 channels."""
    channels, ready = await _fill_channels(stage, 30)
    places = stage.random.choices(list(channels), k=75)
    schedule = [(stage.random.uniform(0, 90), name, stage.word()) for name in places]
    delays = await _ask_on_schedule(stage, channels, schedule, 90 + GRACE_SECONDS)
    return {
        "ready_s": ready,
        "median_s": percentile(delays, 0.5),
        "p95_s": percentile(delays, 0.95),
        "within_10s_%": _percent_within(delays, 10),
        "answered_%": _percent_within(delays, math.inf),
    }


async def burst(stage):
    """Ten people, in a channel each, ask at once."""
    channels, _ = await _fill_channels(stage, 10)
    schedule = [(0, name, stage.word()) for name in channels]
    delays = await _ask_on_schedule(stage, channels, schedule, 60)
    return {"median_s": percentile(delays, 0.5), "last_s": percentile(delays, 1)}


async def long(stage):
    """Twenty people ask for a long line at once, and again every 5 s: more than a server takes."""
    channels, _ = await _fill_channels(stage, 20)
    schedule = [
        (after, name, f"{stage.word()} ".ljust(LONG_TEXT_BYTES, "x"))
        for after in range(0, 60, 5)
        for name in channels
    ]
    answered = sum(d is not None for d in await _ask_on_schedule(stage, channels, schedule, 60))
    if not answered:
        raise BenchError("no long line was answered")
    return {"lines_in_60s": answered}
