"""Packs channels into as few JOIN lines as a server takes."""

from collections.abc import Iterator, Mapping

from mediabot.irc.isupport import ISupport

JOIN_MAX_BYTES = 400  # Of names and keys. Two such lines still fit ircu's queue of 1,024 bytes.


def join_batches(keys: Mapping[str, str], isupport: ISupport) -> Iterator[list[str]]:
    """Group channels, given with their keys or "". Keys go by position, so those come first."""
    most = _limits(isupport, "TARGMAX").get("JOIN") or len(keys)
    batch: list[str] = []
    size = 0
    for name in sorted(keys, key=lambda each: not keys[each]):
        key = keys[name]
        if set(key) & set(", "):  # In a list, part of it would be tried on the next channel.
            yield [name]
            continue
        length = len(f"{name},{key}".encode()) + bool(key)
        if batch and (len(batch) == most or size + length > JOIN_MAX_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(name)
        size += length
    if batch:
        yield batch


def channel_limits(isupport: ISupport) -> dict[str, int]:
    """Return how many channels a client may be in, by the prefixes that share each limit."""
    if "CHANLIMIT" in isupport.tokens:
        return _limits(isupport, "CHANLIMIT")
    most = isupport.number("MAXCHANNELS", 0)
    return {"".join(isupport.channel_types): most} if most else {}


def _limits(isupport: ISupport, token: str) -> dict[str, int]:
    """Read a list such as `#&:50,+:`. A name with no number has no limit."""
    pairs = (pair.partition(":") for pair in isupport.tokens.get(token, "").split(","))
    return {
        name.upper(): int(number)
        for name, _, number in pairs
        if number.isdecimal() and len(number) < 10 and int(number)
    }
