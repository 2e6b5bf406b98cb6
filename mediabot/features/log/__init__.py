"""The channel log, its expiry, and `seen`."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    DAY_SECONDS,
    LOG,
    LOG_DAYS,
    OPEN_HISTORY,
    Bot,
    Call,
    Feature,
    LazyModule,
    LineKind,
    LogLine,
    Nick,
    Room,
    Stage,
    Text,
    User,
    Word,
    a_room,
    events,
    horizon_of,
    log_queries,
    plain,
    shorten,
    span,
)
from mediabot.services.core_storage import expiry

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)


SEEN_DAYS = 5 * 365  # For the daily counts too.
EXPIRY_SECONDS = 3600
FIRST_EXPIRY_SECONDS = 60
QUOTED_MAX_BYTES = 250

feature = Feature(
    "log",
    Text("who was here, and when"),
    chansets=[LOG, OPEN_HISTORY],
    pages=lambda: pages.PAGES,
)


@feature.on(events.Said, stage=Stage.RECORD)
def said(bot: Bot, event: events.Said) -> None:
    kind = LineKind.ACTION if event.is_action else LineKind.MESSAGE
    bot.recorder.add(event.room, event.user, kind, event.text)


@feature.on(events.Noticed, stage=Stage.RECORD)
def noticed(bot: Bot, event: events.Noticed) -> None:
    bot.recorder.add(event.room, event.user, LineKind.NOTICE, event.text)


@feature.on(events.Spoke, stage=Stage.RECORD)
def spoke(bot: Bot, event: events.Spoke) -> None:
    me = event.room.network.state.me
    speaker = User(me.nick, me.key, me.source)
    speaker.login, speaker.channels = log_queries.BOT_ITSELF, me.channels
    bot.recorder.add(event.room, speaker, event.kind, event.text)


@feature.on(events.Joined, stage=Stage.RECORD)
def joined(bot: Bot, event: events.Joined) -> None:
    bot.recorder.add(event.room, event.user, LineKind.JOIN, "")


@feature.on(events.Parted, stage=Stage.RECORD)
def parted(bot: Bot, event: events.Parted) -> None:
    bot.recorder.add(event.room, event.user, LineKind.PART, event.reason)


@feature.on(events.Kicked, stage=Stage.RECORD)
def kicked(bot: Bot, event: events.Kicked) -> None:
    bot.recorder.add(event.room, event.user, LineKind.KICKED, f"{event.by.nick} {event.reason}")


@feature.on(events.Quit, stage=Stage.RECORD)
def quit_(bot: Bot, event: events.Quit) -> None:
    for room in event.rooms:
        bot.recorder.add(room, event.user, LineKind.QUIT, event.reason)


@feature.on(events.Renamed, stage=Stage.RECORD)
def renamed(bot: Bot, event: events.Renamed) -> None:
    user, old = event.user, event.old_nick
    before = User(old, event.network.fold(old), old + user.source[len(user.nick) :])
    before.account, before.login = user.account, user.login
    for room in event.rooms:
        bot.recorder.add(room, before, LineKind.RENAMED_TO, user.nick)
        bot.recorder.add(room, user, LineKind.RENAMED_FROM, old)


@feature.on(events.ModesChanged, stage=Stage.RECORD)
def modes_changed(bot: Bot, event: events.ModesChanged) -> None:
    bot.recorder.add(event.room, event.by, LineKind.MODE, event.text)


@feature.on(events.TopicChanged, stage=Stage.RECORD)
def topic_changed(bot: Bot, event: events.TopicChanged) -> None:
    bot.recorder.add(event.room, event.by, LineKind.TOPIC, event.topic)


class Expiry:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._started = bot.now()
        self._last_run = bot.loop.clock.monotonic()
        self._doubts_the_clock = False

    async def run(self) -> None:
        bot, write, in_background = self._bot, self._bot.db.write, self._bot.recorder.in_background
        now, kept, ticks = bot.now(), bot.config[LOG_DAYS] * DAY_SECONDS, bot.loop.clock.monotonic()
        elapsed, self._last_run = ticks - self._last_run, ticks
        if not kept:
            await write(expiry.forget_time)
            self._started = now
            return
        believed = await write(expiry.advance_time, now, elapsed, self._started, kept)
        if believed != now and not self._doubts_the_clock:
            bot.diagnose(
                "log", action="doubt_clock", days_off=round((now - believed) / DAY_SECONDS)
            )
        self._doubts_the_clock = believed != now
        earliest, latest = sorted([believed, now])
        expired = events.LogExpired(earliest - kept, latest + DAY_SECONDS)
        while await in_background(write(expiry.erase_some_lines, *expired)):
            pass
        bot.bus.emit(expired)
        long_ago, nick = earliest - max(kept, SEEN_DAYS * DAY_SECONDS), ""
        while nick := await in_background(
            write(expiry.expire_some_sightings, nick, earliest - kept, long_ago)
        ):
            pass
        while await in_background(write(expiry.erase_some_counts, long_ago)):
            pass


@feature.on(events.Started)
def expire_from_now_on(bot: Bot, _: events.Started) -> None:
    scope, expiry = bot.scope(feature.name), Expiry(bot)
    scope.later(FIRST_EXPIRY_SECONDS, expiry.run)
    scope.every(EXPIRY_SECONDS, expiry.run)


@feature.command(
    "seen",
    Text("Say when a nick was last seen. Of other channels, only the time is given."),
    example="seen ben",
    args=[Nick(), Word("#channel", a_room, optional=True)],
)
async def seen(call: Call, nick: str, named: Room | None) -> None:
    nick = shorten(nick, 64)
    room = call.subject = named or call.subject
    key = call.network.fold(nick)
    own = call.user.key if call.user else ""  # Its last line is this very command.
    if own and key.rstrip("?") == own:
        call.reply(Text("That is you, {nick}.", nick=call.nick))
        return
    await call.bot.recorder.catch_up()
    horizon = await horizon_of(call)
    if "*" in key or "?" in key[:-1]:  # One channel only, or it would list the others' nicks.
        line = await call.db.scan(log_queries.sighting_like, call.room.id, key, own)
        lines = [line] if line and not horizon.hides(line.at) else []
    else:
        nick, key = nick.rstrip("?"), key.rstrip("?")
        lines = await call.db.read(log_queries.sightings, call.network.name, key)
    here = next((line for line in lines if room and line.channel_id == room.id), None)
    if here and horizon.hides(here.at):
        here = None  # Like anybody outside, the caller gets only the time.
    elsewhere = None if named or not lines or (here and here.at >= lines[0].at) else lines[0]
    user, now = call.network.state.user(here.nick if here else nick), call.bot.now()
    present = user is not None and room is not None and room.channel in user.channels
    parts = [_sighting(here, now)] if here else []
    if elsewhere and not present:
        name, ago = elsewhere.nick, span(now - elsewhere.at)
        parts.append(Text("I last saw {name} {duration} ago.", name=name, duration=ago))
    if user and present and user is not call.user:
        parts.insert(0, Text("{nick} is here now.", nick=user.nick))
    unknown = Text("I have not seen {nick}.", nick=nick)
    call.reply(" ".join(map(call.render, parts or [unknown])))


_DOING = {
    LineKind.JOIN: Text("joining"),
    LineKind.PART: Text("leaving"),
    LineKind.QUIT: Text("quitting"),
    LineKind.KICKED: Text("being kicked"),
    LineKind.RENAMED_TO: Text("changing nick"),
    LineKind.RENAMED_FROM: Text("taking that nick"),
    LineKind.MODE: Text("setting modes"),
    LineKind.TOPIC: Text("setting the topic"),
}


def _sighting(line: LogLine, now: float) -> Text:
    nick, ago = line.nick, span(now - line.at)
    doing = _DOING.get(line.kind, Text("saying"))
    text = line.text.partition(" ")[2] if line.kind == LineKind.KICKED else line.text
    text = shorten(
        plain(f"* {nick} {text}" if line.kind == LineKind.ACTION and text else text),
        QUOTED_MAX_BYTES,
    )
    if not text:
        doing = _DOING.get(line.kind, Text("talking"))
    elif line.kind in _DOING:
        doing = Text('{doing} ("{text}")', doing=doing, text=text)
    else:
        doing = Text('{doing} "{text}"', doing=doing, text=text)
    return Text("I saw {nick} here {duration} ago, {doing}.", nick=nick, duration=ago, doing=doing)
