"""Erases a person from the log, `seen` and the counts, which can each hold millions of rows."""

from mediabot.plugin import Bot, Person, log_queries
from mediabot.services.core_storage import erasure

ERASED_AT_ONCE = 100  # A person's lines are scattered, so each one costs a database page.


async def erase(bot: Bot, person: Person) -> None:
    db, theirs, in_background = bot.db, person.rows(), bot.recorder.in_background
    await bot.recorder.flush_with_own_lines()
    used = await db.scan(erasure.nicks_used, theirs)
    nicks = {
        room.id: (room.network.fold, keys)
        for room in bot.rooms()
        if (keys := {key for channel_id, key in used if channel_id == room.id})
    }
    for start in await db.read(erasure.id_range):
        ids = await db.scan(erasure.lines_to_erase, start, theirs, nicks)
        for first in range(0, len(ids), ERASED_AT_ONCE):
            await in_background(db.write(log_queries.erase, ids[first : first + ERASED_AT_ONCE]))
    for channel_id, nick_key in used:  # Last, since a second try needs these nicks.
        while await in_background(
            db.write(erasure.erase_some_records, theirs, channel_id, nick_key)
        ):
            pass
    await db.write(erasure.blank_own_sightings)
