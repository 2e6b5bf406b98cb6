"""A hub's intake. A batch is stored whole or not at all, and acknowledged once it is durable."""

import json

from mediabot.core.accounts.passwords import same, token_digest
from mediabot.services.statistics.samples import BATCH_MAX, RETENTION_DAYS, Sample
from mediabot.text import DAY_SECONDS
from mediabot.web.messages import JSON, Rejection, Request, Response, json_response
from mediabot.web.streams import Stream

AHEAD_MAX_SECONDS = 60  # How far a publisher's clock may lead ours.


def ingest(request: Request, stream: Stream | None, now: float) -> Response:
    request.require("POST")
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    proven = same(token_digest(token.strip()), stream.token_digest if stream else "")
    if stream is None or not proven or scheme.lower() != "bearer":
        raise Rejection(403, "forbidden")
    if request.content_type != JSON:
        raise Rejection(415, "json_required")
    batch = [_sample(each, place, now) for place, each in enumerate(_snapshots(request.body), 1)]
    stream.add(batch)
    return json_response({"accepted": [sample.sampled_at for sample in batch]})


def _snapshots(body: bytes) -> list[object]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Rejection(400, "invalid_request", "the body is not JSON") from error
    match document:
        case {"samples": list(snapshots)} if len(document) == 1 and 0 < len(snapshots) <= BATCH_MAX:
            return snapshots
    raise Rejection(400, "invalid_batch", f"expected only samples, a list of 1 to {BATCH_MAX}")


def _sample(snapshot: object, place: int, now: float) -> Sample:
    try:
        sample = Sample.from_snapshot(snapshot)
    except ValueError as error:
        raise Rejection(400, "invalid_sample", f"sample {place}: {error}") from error
    if not -AHEAD_MAX_SECONDS <= now - sample.sampled_at <= RETENTION_DAYS * DAY_SECONDS:
        detail = f"sample {place}: sampled_at is in the future, or over {RETENTION_DAYS} days ago"
        raise Rejection(400, "invalid_sample", detail)
    return sample
