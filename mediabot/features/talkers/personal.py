"""What Hailo stores. Wit's and Spark's context is in memory only."""

from mediabot.plugin import Bot, ChannelRows, Condition, Erased, Kept, Noun, Person, Table


def _words_of(person: Person) -> Condition:
    theirs, values = person.rows()
    lines = f"SELECT channel_id, number FROM hailo_line WHERE {theirs}"
    return f"(channel_id, number) IN ({lines})", values


async def _unlearn(bot: Bot, person: Person) -> None:
    from .learning import Learning

    await bot.service(Learning).forget(person)


# A purge deletes the words first. A word whose line was gone could never be unlearned.
TABLES = (
    Table(
        "hailo_word",
        "The words of the lines that Hailo learned.",
        "As long as their line.",
        person=Erased(_words_of, by=_unlearn),
        channel=ChannelRows(key="word, follower, number", at_once=5000),
    ),
    Table(
        "hailo_line",
        "Hailo's brain: **whole lines**, with their speaker. It needs `+Hailo` and `+Log`.",
        "`LOG_DAYS`, and at most the newest `HAILO_MAX_LINES`, even once a flag is off. Lines "
        "learned before version 2.0.0, or with `HAILO_EXPIRE_LINES=0`, do not expire. "
        "`hailo_reset` erases them all.",
        person=Erased(by=_unlearn),
        channel=ChannelRows(key="number"),
        noun=Noun("Hailo line", "Hailo lines"),
    ),
    Table(
        "hailo_chatter",
        "How often Hailo speaks unasked in each channel.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "hailo_ignored",
        "The nicks that Hailo ignores.",
        "Until lifted.",
        person=Kept("Hailo would learn from them again."),
        channel=None,
    ),
)
