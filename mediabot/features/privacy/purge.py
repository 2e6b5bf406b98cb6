"""`purge`. The table `purged` remembers a channel until the last trace of it is gone."""

from collections.abc import Sequence
from sqlite3 import Connection

from mediabot.plugin import (
    CHANNELS,
    Bot,
    Call,
    ChannelRows,
    Purging,
    Refusal,
    Room,
    Subscription,
    Text,
    channel_queries,
)
from mediabot.services.core_storage import bulk

from . import eraser, wording
from .eraser import Counts


async def purge(call: Call, room: Room, confirm: str | None) -> None:
    bot, network, name = call.bot, call.network, room.name
    if room.key in map(network.fold, network.config[CHANNELS]):
        raise Refusal(
            "Take {channel} out of CONN_CHANNELS and rehash first, or I would register it again.",
            channel=name,
        )
    event = Purging(room, bool(confirm), [])
    if not confirm:
        what = wording.amounts(await _count(bot, room))
        await _announce(bot, event)
        plan = Text(
            "I would leave {channel}, and erase for good its settings and: {data}.",
            channel=name,
            data=what,
        )
        missed = wording.shortfalls([], eraser.inactive_plugins(bot, Purging))
        wording.tell(
            call, [plan, wording.how_to_confirm(call, "purge", name), *event.notes, *missed]
        )
        return
    with eraser.telling_if_slow(call):
        async with bot.service(eraser.ErasureQueue).turn():
            if bot.room(room.id) is None:
                raise Refusal("{channel} is already purged.", channel=name)
            failed = await _announce(bot, event)
            await _unregister(bot, room)
            await _finish(bot)
    missed = wording.shortfalls(failed, eraser.inactive_plugins(bot, Purging))
    wording.tell(call, [Text("{channel} is purged.", channel=name), *event.notes, *missed])


async def resume(bot: Bot) -> None:
    """Finish the purges that a crash or a fault cut short."""
    async with bot.service(eraser.ErasureQueue).turn():
        await _finish(bot)


async def _count(bot: Bot, room: Room) -> Counts:
    tables = eraser.declared_tables(bot)
    return await eraser.count(
        bot, [(table, (table.channel.where, [room.id])) for table in tables if table.channel]
    )


async def _announce(bot: Bot, event: Purging) -> list[str]:
    """Let the features act or report, and name those that failed to."""
    refusals: list[Refusal] = []

    async def ask(listener: Subscription) -> None:
        if refusals or (listener.chanset and not event.room.has(listener.chanset)):
            return
        try:
            if flow := listener.callback(event):
                await flow
        except Refusal as refusal:
            refusals.append(refusal)

    failed = await eraser.ask_listeners(bot, Purging, ask)
    if refusals:
        raise refusals[0]
    return failed


def _rules(bot: Bot) -> list[tuple[str, ChannelRows]]:
    return [(table.name, table.channel) for table in eraser.declared_tables(bot) if table.channel]


async def _unregister(bot: Bot, room: Room) -> None:
    rules = [(name, rule) for name, rule in _rules(bot) if not rule.afterwards]
    for name, rule in rules:
        step = (name, rule.key, rule.at_once, rule.where, room.id)
        while rule.key and await bot.db.write(bulk.delete_some, *step) == rule.at_once:
            pass
    await bot.directory.change(_delete_channel, rules, room.id)
    if room.channel:
        room.network.outbox.send("PART", room.name)


def _delete_channel(
    db: Connection, rules: Sequence[tuple[str, ChannelRows]], channel_id: int
) -> None:
    # In reverse, since a table's condition may refer to one declared before it.
    for name, rule in reversed(rules):
        db.execute(f"DELETE FROM {name} WHERE {rule.where}", (channel_id,))
    channel_queries.unregister(db, channel_id)


async def _finish(bot: Bot) -> None:
    await bot.recorder.flush_with_own_lines()
    purged = await bot.db.read(channel_queries.purged)
    steps = dict.fromkeys(rule.afterwards for _, rule in _rules(bot) if rule.afterwards)
    for channel_id in purged:
        for step in steps:
            while await bot.recorder.in_background(bot.db.write(step, channel_id)):
                pass
    await eraser.remove_traces(bot, (each for each in eraser.declared_tables(bot) if each.channel))
    await bot.db.write(channel_queries.end_purges, purged)
