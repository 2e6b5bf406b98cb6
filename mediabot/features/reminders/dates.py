"""`date`, and each person's time zone."""

import re
from datetime import datetime, timezone, tzinfo

from mediabot.plugin import (
    Call,
    Refusal,
    Series,
    Signature,
    Text,
    UsageError,
    bare_nick,
    callers_signature,
    nearest,
    pack,
    plain,
    shorten,
    signature_of,
)
from mediabot.services.zone_names import ZoneNames, simplify

from . import queries, zones

NICK_MAX_BYTES = 64

_PREPOSITION = re.compile("^(?:in|at|for|à|a|au|en) ", re.IGNORECASE)  # As in `time in Tokyo`.


async def own_zone(call: Call) -> tzinfo:
    name = await call.db.read(queries.zone_of, call.network.name, callers_signature(call))
    return zones.stored(name or call.time_zone)


async def date(call: Call, name: str | None) -> None:
    if name is None:
        call.reply(_now_in(call, await own_zone(call)))
        return
    name = _PREPOSITION.sub("", plain(name).rstrip(" ?"))
    party = _party(call, name)
    if theirs := await call.db.read(queries.zone_of, call.network.name, party):
        now = _now_in(call, zones.stored(theirs))
        call.reply(Text("{nick}: {time}", nick=party.nick, time=now))
    elif zone := await zones.find(call.bot, name):
        call.reply(_now_in(call, zone))
    elif call.network.state.user(name) or party.is_proven:
        raise Refusal("{nick} has set no zone.", nick=party.nick)
    else:
        raise await _unknown(call, name)


async def set_own_zone(call: Call, name: str) -> None:
    await _set_zone(call, None, None if name.lower() == "none" else name)


async def set_their_zone(call: Call, action: str, nick: str, name: str | None) -> None:
    if (action == "add") != bool(name):
        raise UsageError
    await _set_zone(call, nick, name)


async def _set_zone(call: Call, nick: str | None, name: str | None) -> None:
    """Set somebody's zone, or else the caller's. No name clears it."""
    party = _party(call, nick) if nick else callers_signature(call)
    zone = await zones.find(call.bot, plain(name)) if name else None
    if name and zone is None:
        raise await _unknown(call, plain(name))
    call.require(call.needs)
    saved = str(zone) if zone else None
    await call.db.write(queries.set_zone, call.network.name, party, saved, by_staff=bool(nick))
    left = await call.db.read(queries.zone_of, call.network.name, party)
    now = _now_in(call, zones.stored(left or call.time_zone))
    call.notice(Text("Saved. For {nick} it is {time}.", nick=party.nick, time=now))


async def list_zones(call: Call, word: str | None) -> None:
    word = plain(word or "")
    names = await call.bot.service(ZoneNames).all()
    if not word:  # The whole list would fill two dozen lines.
        regions = " ".join(sorted({name.split("/")[0] for name in names.values() if "/" in name}))
        raise Refusal("Add part of a city's name, or a region: {regions}", regions=regions)
    wanted = simplify(word)
    found = sorted({name for simple, name in names.items() if wanted in simple})
    if not found:
        raise await _unknown(call, word)
    call.page(pack(found, " "), private=True)


def _party(call: Call, name: str) -> Signature:
    """Identify the person who has this nick now, or else the account with that name."""
    name = bare_nick(name)
    if user := call.network.state.user(name):
        return signature_of(call.network, user)
    account, name = call.bot.directory.account_named(name), shorten(name, NICK_MAX_BYTES)
    return Signature(name, call.network.fold(name), "", account.id if account else 0)


def _now_in(call: Call, zone: tzinfo) -> Text:
    now = call.bot.now()
    moment = zones.describe(now, zone)
    offset = datetime.fromtimestamp(now, zone).isoformat(timespec="seconds")[19:]
    suffix = "" if isinstance(zone, timezone) else f" (UTC{offset})"
    return Series([moment, suffix], "")


async def _unknown(call: Call, name: str) -> Refusal:
    names, wanted = await call.bot.service(ZoneNames).all(), simplify(name)
    # Comparing with every name would hold the loop for too long.
    alike = (each for each in names if each[:1] == wanted[:1] and abs(len(each) - len(wanted)) < 2)
    hint = nearest(wanted, alike)
    advice = names[hint] if hint else f"Europe/Paris, Tokyo, UTC+2, {call.prefix}date list"
    return Refusal("I know no time zone called {name}. Try {command}", name=name, command=advice)
