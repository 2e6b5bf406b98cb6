"""What the council stores."""

from functools import partial

from mediabot.plugin import ChannelRows, Erased, Kept, Noun, Person, Table

TABLES = (
    Table(
        "ai_exchange",
        "The council's memory: questions, answers, the nick and a keyed digest of `user@host`.",
        "`MEMORY_TURNS` in a channel, 12 by default, for `MEMORY_TTL`, a day.",
        person=Erased(partial(Person.rows, services="services_key")),
        channel=ChannelRows(secret=("address", "services_key")),
        noun=Noun("AI exchange", "AI exchanges"),
    ),
    Table(
        "ai_question",
        "Who asked the council, as digests. Their key is the file `council.key`, not in backups.",
        "A day.",
        person=Kept("The daily limits count it."),
        channel=ChannelRows(secret=("address", "proof")),
    ),
    Table(
        "ai_request",
        "How many requests were made of models each day.",
        "400 days.",
        person=None,
        channel=None,
    ),
    Table(
        "ai_spending",
        "The calls and tokens of each model and day.",
        "400 days.",
        person=None,
        channel=None,
    ),
)
