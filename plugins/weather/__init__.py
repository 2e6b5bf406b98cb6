"""The current weather, at a named place or at the caller's saved one."""

from mediabot.plugin import Call, Chanset, Feature, Refusal, Rest, Text, callers_signature
from mediabot.services.plugins.store import Store

from . import settings, wording
from .open_meteo import NAME_MAX_BYTES, OpenMeteo, Place

WEATHER = Chanset("Weather", Text("Tell the weather when asked."), default=True)

feature = Feature("weather", Text("the weather"), chansets=[WEATHER], settings=[settings.WEATHER])


@feature.command(
    "weather",
    Text("Show the weather at a place, or at your own. The place is sent to Open-Meteo."),
    example="weather Paris, FR",
    args=[Rest("place", max_bytes=NAME_MAX_BYTES, optional=True)],
    aliases=["meteo"],
    chanset=WEATHER,
)
async def weather(call: Call, name: str | None) -> None:
    service = call.bot.service(OpenMeteo)
    place = await (service.find(name, call.language) if name else _own_place(call))
    found = await service.conditions(place)
    call.reply(wording.describe(place, found, call.bot.now(), call.language))


@feature.command(
    "weather set",
    Text("Have your place remembered."),
    example="weather set Lyon",
    args=[Rest("place", max_bytes=NAME_MAX_BYTES)],
    aliases=["meteo set"],
    chanset=WEATHER,
)
async def remember(call: Call, name: str) -> None:
    store, address = _store(call), _address(call)
    place = await call.bot.service(OpenMeteo).find(name, call.language)
    await store.put("place", {"place": place, "address": address})
    call.reply(Text("Your place is now {place}.", place=place.name))


@feature.command("weather forget", Text("Have your place forgotten."), aliases=["meteo forget"])
async def forget(call: Call) -> None:
    await _store(call).delete("place")
    call.reply(Text("I keep no place for you now."))


async def _own_place(call: Call) -> Place:
    kept = await _store(call).get("place")
    if kept and kept["address"] == _address(call):
        return Place(*kept["place"])
    raise Refusal(
        "Name a place, or have yours remembered: {prefix}weather set <place>", prefix=call.prefix
    )


def _store(call: Call) -> Store:
    return Store(call.bot, feature.name).of_caller(call)


def _address(call: Call) -> str:
    """Return a guest's `user@host`, so that the nick's next holder cannot see their saved place."""
    is_guest = call.user and not callers_signature(call).is_proven
    return call.user.source.partition("!")[2] if call.user and is_guest else ""
