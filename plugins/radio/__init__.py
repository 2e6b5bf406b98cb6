"""What an Icecast radio is playing, and how many are listening."""

from mediabot.plugin import Call, Feature, Plural, Refusal, Series, Text

from .icecast import Icecast, Stream
from .settings import MOUNT, PUBLIC_URL, RADIO

feature = Feature("radio", Text("an Icecast radio"), settings=[RADIO])


@feature.command("song", Text("Show what the radio is playing."))
async def song(call: Call) -> None:
    stream = _main_stream(call, await _on_the_air(call))
    if stream is None:
        raise _off_the_air()
    if stream.title:
        parts = [Text("Now playing: {title}", title=stream.title)]
    else:
        parts = [Text("The radio is on the air, and gives no title.")]
    if address := call.bot.config[PUBLIC_URL].rstrip("/").removesuffix(stream.mount):
        parts.append(Text("Listen: {url}", url=address + stream.mount))
    call.reply(Series(parts, " | "))


@feature.command("listeners", Text("Count the radio's listeners."))
async def listeners(call: Call) -> None:
    streams = await _on_the_air(call)
    count, main = sum(stream.listeners for stream in streams), _main_stream(call, streams)
    total = Plural(
        "The radio has {count} listener.", "The radio has {count} listeners.", count=count
    )
    if main and len(streams) > 1:
        share = Text("On {mount}: {count}.", mount=main.mount, count=main.listeners)
        call.reply(Series([total, share]))
    else:
        call.reply(total)


async def _on_the_air(call: Call) -> list[Stream]:
    if streams := await call.bot.service(Icecast).streams():
        return streams
    raise _off_the_air()


def _main_stream(call: Call, streams: list[Stream]) -> Stream | None:
    wanted = call.bot.config[MOUNT].removeprefix("/")
    return next((each for each in streams if wanted in {"", each.mount.removeprefix("/")}), None)


def _off_the_air() -> Refusal:
    return Refusal("The radio is off the air.")
