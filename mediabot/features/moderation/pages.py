"""The console's page of a channel's bans and quiets: the bot's own, and the server's others."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mediabot.plugin import Bot, Text, Unavailable, channel_level, plain, span, within
from mediabot.services.console import forms
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, Registration, View
from mediabot.services.console.widgets import BY, LEVEL, moment, note, panel, prose, state, table

from . import bans, queries
from .declaration import BAN_LEVEL
from .moderator import Moderator
from .ranks import has_ops

LISTS_WAIT_SECONDS = 2  # For the server's lists. The page then shows what has been seen of them.

_TARGET, _REASON = Text("Target"), Text("Reason")
_FIELDS = [
    Field("target", Text("Nick or mask"), example="*!*@spam.example"),
    Field("duration", Text("Duration"), example="2h, 3d, perm"),
    Field("level", LEVEL, optional=True, example=str(BAN_LEVEL)),
    Field("reason", _REASON, optional=True, wide=True),
]
_WORDS = ["{target}", "{duration}", "{level}", "{reason}"]
_BAN = Form("ban", "ban", Text("Ban"), _FIELDS, _WORDS)
_KICKBAN = Form("kickban", "kickban", Text("Ban and kick"), _FIELDS, _WORDS)
_QUIET = Form("quiet", "quiet", Text("Quiet"), _FIELDS, _WORDS)
_LIFT = Form(
    "lift",
    "unban",
    Text("Lift"),
    [Field("which", _TARGET), Field("mask", _TARGET)],
    ["{which}"],
    lambda values: Text("Lift {mask}?", mask=values["mask"]),
)


class _Lists(NamedTuple):
    """What the server has."""

    obstacle: Text | None  # Why the bot cannot set or see everything.
    set_ids: frozenset[int] = frozenset()
    others: Sequence[tuple[str, str]] = ()


async def _lists(bot: Bot, channels: Sequence[Registration]) -> _Lists:
    room, moderator = bot.room(channels[0].id), bot.service(Moderator)
    await moderator.records.load()
    if room and room.channel:
        with contextlib.suppress(Unavailable):
            await within(bot.loop, LISTS_WAIT_SECONDS, bans.set_by_others(room))
    if not (room and (stay := moderator.stay(room))):
        return _Lists(Text("The bot is not in the channel, so it cannot see or set its bans."))
    no_ops = Text(
        "The bot is not an operator here, so it can set no ban, and may not see them all."
    )
    in_force = moderator.records.in_force(room.id)
    return _Lists(
        None if has_ops(room) else no_ops,
        frozenset(ban.id for ban in in_force if stay.ban_list.is_set(ban)),
        stay.ban_list.set_by_others(),
    )


def _bans(view: View) -> Node:
    lists: _Lists = view.live

    def cells(ban: queries.Ban) -> list[Node]:
        end: Node = Text("for good", context="time left")
        if ban.ends_at is not None:
            end = [moment(ban.ends_at), tag("div", span(ban.ends_at - view.now))]
        is_set = ban.id in lists.set_ids
        return [
            [str(ban.id), " ", state("off", ban.kind)],
            prose(tag("code", ban.mask or ban.target), ban.nick and f" ({ban.nick})"),
            state("on", Text("In force")) if is_set else state("bad", Text("Not on the server")),
            end,
            prose(plain(ban.reason)),
            ban.level,
            [tag("div", ban.set_by, class_="name"), moment(ban.set_at)],
        ]

    own = forms.table_with_buttons(
        view,
        [
            *(Text("No.", context="number"), _TARGET, Text("State"), Text("End (UTC)")),
            *(_REASON, LEVEL, BY),
        ],
        partial(queries.page, view.db, view.channel.id, view.now),
        cells,
        lambda ban: [forms.button(view, _LIFT, which=str(ban.id), mask=ban.mask or ban.target)],
    )
    return [
        note(lists.obstacle) if lists.obstacle else None,
        forms.editor(view, _BAN, None, [_KICKBAN, _QUIET]),
        panel(Text("Set through the bot"), own),
        panel(Text("Set by others"), _others(view, lists)),
    ]


def _others(view: View, lists: _Lists) -> Node:
    rows: list[list[Node]] = [
        [f"+{letter}", prose(tag("code", mask)), forms.button(view, _LIFT, which=mask, mask=mask)]
        for letter, mask in lists.others
    ]
    return table([Text("Mode"), _TARGET, ""], rows)


_FORMS = [_BAN, _KICKBAN, _QUIET, _LIFT]
_READER = channel_level(BAN_LEVEL)
PAGES: list[Page] = [
    Page("bans", Text("Bans"), _bans, _READER, of_channel=True, forms=_FORMS, live=_lists)
]
