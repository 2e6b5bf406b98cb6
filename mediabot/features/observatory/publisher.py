"""Sends one network's outbox to its hub, oldest first.

A sample leaves the outbox only when the hub has named it in an acknowledgement. The hub keeps
one sample for each time, so sending one twice does no harm.
"""

import json
import logging
import re
from collections.abc import Mapping
from functools import partial

from mediabot.plugin import Bot, Config, Request, Response, Scope, Task, Timer, Unavailable, Workers
from mediabot.services.statistics import samples, settings
from mediabot.services.statistics.samples import BATCH_MAX, Sample, SampleFile

log = logging.getLogger(__name__)

RETRY_SECONDS = 30  # For as long as the outbox holds something.
REPLY_MAX_BYTES = 64 << 10

_ADVICE = {
    "forbidden": "check PUBLISH_TOKEN, and the slug in PUBLISH_URL",
    "invalid_sample": "check both machines' clocks",
    "not_found": "check PUBLISH_URL",
}


class Publisher:
    def __init__(self, bot: Bot, scope: Scope, name: str, file: SampleFile, disk: Workers) -> None:
        self._bot = bot
        self._scope = scope
        self._name = name
        self._file = file
        self._disk = disk
        self._task: Task[None] | None = None
        self._retry = Timer()
        self._has_news = False
        self._batch_size = BATCH_MAX
        self._fault = ""  # Logged once, however often it recurs.

    def wake(self) -> None:
        self._has_news = True
        if self._task is None or self._task.done:
            self._retry.cancel()
            self._task = self._scope.spawn(self._drain())

    async def _drain(self) -> None:
        try:
            while self._has_news:
                self._has_news = False
                await self._send_batch()
        except Unavailable as error:
            if str(error) != self._fault:
                log.warning("%s: statistics stay queued for the hub: %s", self._name, error)
            self._fault = str(error)
            self._retry = self._scope.later(RETRY_SECONDS, self.wake)

    async def _send_batch(self) -> None:
        waiting = partial(samples.waiting, stream=self._name, now=self._bot.now())
        batch = await self._disk.run(partial(self._file.run, waiting, most=self._batch_size))
        config = settings.observed_networks(self._bot.config).get(self._name)
        if not batch or not config or not config[settings.PUBLISH_URL]:
            return
        try:
            accepted = _accepted(await self._bot.world.http.send(_request(config, batch)))
        except Unavailable as error:
            # One bad sample fails a batch, so halve it to deliver the older samples.
            if error.reason == "invalid_sample":
                self._batch_size = max(1, len(batch) // 2)
            raise
        delivered = [number for number, sample in batch.items() if sample.sampled_at in accepted]
        if not delivered:
            raise Unavailable("bad_reply", "the reply acknowledges nothing; is that URL a hub's?")
        await self._disk.run(partial(self._file.run, samples.mark_delivered, delivered))
        self._batch_size, self._has_news = min(BATCH_MAX, 2 * self._batch_size), True
        if self._fault:
            log.info("%s: the hub takes statistics again", self._name)
        self._fault = ""


def _request(config: Config, batch: Mapping[int, Sample]) -> Request:
    document = {"samples": [sample.snapshot() for sample in batch.values()]}
    return Request(
        config[settings.PUBLISH_URL],
        {
            "Authorization": f"Bearer {config[settings.PUBLISH_TOKEN]}",
            "Content-Type": "application/json",
        },
        json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode(),
        max_bytes=REPLY_MAX_BYTES,
        ca_file=config[settings.PUBLISH_CA_FILE],
    )


def _accepted(response: Response) -> list[object]:
    try:
        reply = json.loads(response.body)
    except (ValueError, RecursionError):
        reply = None
    match reply:
        case {"accepted": list(times)} if response.status == 200:
            return times
        case {"error": str(code)} if re.fullmatch(r"[a-z_]{1,40}", code):
            advice = f": {_ADVICE[code]}" if code in _ADVICE else ""
            raise Unavailable(code, f"the hub answers {response.status} {code}{advice}")
    raise Unavailable("bad_reply", f"the reply (HTTP {response.status}) is not a hub's")
