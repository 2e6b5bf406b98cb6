"""Carries out the `rss` commands, and keeps the poller and the announcer informed."""

from collections.abc import Sequence
from sqlite3 import Connection

from mediabot.plugin import (
    Bot,
    Call,
    Noun,
    Refusal,
    Subscription,
    Text,
    Unavailable,
    events,
    pack,
)
from mediabot.services.markup import fetch
from mediabot.services.markup.runner import Contents, Item

from . import (
    DEFAULT_ITEMS,
    DEFAULT_MINUTES,
    MANAGER,
    feed_queue,
    filters,
    polls,
    queries,
    wording,
)
from .announcer import Announcer
from .arguments import TEXT_SETTINGS, read_options, read_setting, read_text, split_encoding
from .poller import Poller

READS_AT_ONCE = 4  # Feeds being fetched for commands. One more is refused.

_OLD_ITEMS = Noun("old item", "old items")


class FeedService:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._reads = 0
        scope = bot.scope("rss")
        self._announcer = Announcer(bot, scope)
        self.poller = Poller(bot, scope, self._announcer.wake)
        bot.bus.add(Subscription(events.Joined, self._joined, scope))
        for room in bot.rooms():
            if room.channel:
                self._announcer.wake(room.id)

    def _joined(self, event: events.Joined) -> None:
        if event.user is event.room.network.state.me:
            self.changed(event.room.id)

    def changed(self, channel_id: int) -> None:
        self.poller.wake()
        self._announcer.wake(channel_id)

    async def read(self, url: str, encoding: str = "") -> tuple[str, Contents, polls.Headers]:
        self._reads += 1
        try:
            if self._reads > READS_AT_ONCE:
                raise Unavailable("busy")
            return await fetch.find_feed(self._bot.world, self._bot.config, url, encoding)
        except Unavailable as error:
            why = wording.cause(error.reason)
            raise Refusal("I cannot read that feed: {cause}.", cause=why) from error
        finally:
            self._reads -= 1


def resume(bot: Bot) -> None:
    bot.service(FeedService).poller.wake()


async def list_(call: Call) -> None:
    found, channel = await call.db.read(queries.of_channel, call.room.id), call.room.name
    names = [call.render(wording.listed(feed)) for feed in found]
    if not names:
        call.reply(Text("{channel} follows no feed.", channel=channel))
        return
    names[0] = call.render(Text("Feeds: {names}", names=names[0]))
    call.page(pack(names))


async def info(call: Call, name: str) -> None:
    if whole_url := call.has(MANAGER):
        call.needs = MANAGER
    feed = await call.db.read(queries.named, call.room.id, name)
    parts: list[Text | str] = [feed.name, feed.url if whole_url else feed.site]
    parts += [wording.settings(feed), *wording.health(feed, call.bot.now())]
    call.notice(" | ".join(map(call.render_private, parts)))


async def add(call: Call, name: str, url: str, options: str | None) -> None:
    encoding, options = split_encoding(options)
    every, up_to = read_options(options, "interval", "max")
    minutes, most = every or DEFAULT_MINUTES, up_to or DEFAULT_ITEMS
    room, now = call.room, call.bot.now
    await call.db.read(queries.check_addition, room.id, name, url)
    url, contents, headers = await call.bot.service(FeedService).read(url, encoding)
    if call.lost_rights() or call.bot.room(room.id) is None:
        return

    def subscribe(db: Connection) -> None:
        feed_id = queries.add(db, room.id, name, url, minutes, most)
        queries.update(db, feed_id, encoding=encoding)
        polls.record_success(db, feed_id, contents, headers, now())

    await call.db.write(subscribe)
    call.bot.service(FeedService).poller.wake()
    seen = _OLD_ITEMS.counted(len(contents.items))
    call.reply(
        Text(
            "Added {name}. {old_items} skipped; I look for new ones every {minutes} min.",
            name=name,
            old_items=seen,
            minutes=minutes,
        )
    )


async def delete(call: Call, name: str) -> None:
    feed = await call.db.write(queries.remove, call.room.id, name)
    call.bot.service(FeedService).changed(feed.channel_id)
    call.reply(Text("Removed {feed}.", feed=feed.name))


async def set_(call: Call, name: str, setting: str, word: str) -> None:
    is_text = setting in {"encoding", *TEXT_SETTINGS}
    value = read_text(setting, word) if is_text else read_setting(setting, word)
    feed = await call.db.write(polls.change_setting, call.room.id, name, setting, value)
    call.bot.service(FeedService).changed(feed.channel_id)
    now = wording.settings(feed)
    call.reply(Text("Feed {feed}: {settings}.", feed=feed.name, settings=now))


async def limit(call: Call, options: str | None) -> None:
    room, (gap, daily) = call.room, read_options(options, "gap", "daily")
    if gap is None and daily is None:
        pace = await call.db.read(feed_queue.pace, room.id)
    else:
        pace = await call.db.write(feed_queue.set_limit, room.id, gap, daily)
        call.bot.service(FeedService).changed(room.id)
    state = ", ".join(map(call.render, wording.limit(pace, call.bot.now())))
    call.reply(Text("Feeds on {channel}: {state}.", channel=room.name, state=state))


async def probe(call: Call, url: str) -> None:
    _, contents, _ = await call.bot.service(FeedService).read(url)
    await _show(call, contents.title or "RSS", contents.items[:1])


async def show(call: Call, name: str) -> None:
    feed = await call.db.read(queries.named, call.room.id, name)
    await _show(call, feed.name, (await _wanted_items(call, feed))[: feed.max_items])


async def latest(call: Call, name: str) -> None:
    feed = await call.db.read(queries.named, call.room.id, name)
    dated = [item for item in await _wanted_items(call, feed) if item.date is not None]
    if not dated:
        raise Refusal("No item of that feed has a date. Try `rss show`.")
    await _show(call, feed.name, [max(dated, key=lambda item: item.date or 0)])


async def _wanted_items(call: Call, feed: queries.Feed) -> list[Item]:
    _, contents, _ = await call.bot.service(FeedService).read(feed.url, feed.encoding)
    wanted = [
        each for each in contents.newest_first() if filters.admits(feed.word_filter, each.title)
    ]
    if contents.items and not wanted:
        raise Refusal("No item of that feed passes its filter.")
    return wanted


async def _show(call: Call, name: str, items: Sequence[Item]) -> None:
    if not items:
        raise Refusal("That feed has no items.")
    pace = await call.db.read(feed_queue.pace, call.subject.id) if call.subject else None
    lines = [wording.headline(name, item.title, item.link) + "\x0f" for item in items]
    call.page(lines, private=pace is not None and pace.limited)
