"""`[protect]`."""

from mediabot.plugin import Section, Setting, kinds

_LIMIT = kinds.integer(0, 100)

PROTECT = Section(
    "protect", "What one person may do in a +Protect channel. More is a flood; 0 is no limit."
)
MAX_MESSAGES = Setting(PROTECT, "MAX_MESSAGES", _LIMIT, "6", "Lines in 8 seconds.")
MAX_REPEATS = Setting(
    PROTECT, "MAX_REPEATS", _LIMIT, "3", "Identical lines in a row, in 30 seconds."
)
MAX_JOINS = Setting(
    PROTECT,
    "MAX_JOINS",
    _LIMIT,
    "3",
    "Joins in a minute. A host without ident may make four times as many, under all its names.",
)
MAX_NICK_CHANGES = Setting(PROTECT, "MAX_NICK_CHANGES", _LIMIT, "3", "Nick changes in a minute.")
MAX_HIGHLIGHTS = Setting(PROTECT, "MAX_HIGHLIGHTS", _LIMIT, "6", "Members named in one line.")
BAN_MINUTES = Setting(
    PROTECT, "BAN_MINUTES", kinds.integer(1, 525_600), "10", "How long a third flood is banned for."
)


SECTIONS = [PROTECT]
