"""The list of channels, and a channel's members, activity and chansets."""

from mediabot.core.accounts.rights import CHANNEL_MANAGER, CHANNEL_READER
from mediabot.i18n import Text, yes_no
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import (
    ACCOUNT,
    CHANNEL,
    LEVEL,
    NICK,
    panel,
    prose,
    table,
)
from mediabot.store import activity
from mediabot.store.channels import holder_name
from mediabot.text import plain

TALKERS_SHOWN = 10
LINES = Text("Lines")
MEMBERS = Text("Members")
DESCRIPTION = Text("Description")


def _listing(view: View) -> Node:
    rows: list[list[Node]] = [
        [
            widgets.channel_link(channel),
            channel.network,
            channel.levels.get(view.account.id, "–"),
            len(channel.levels),
            prose(plain(channel.description)),
        ]
        for channel in view.channels
    ]
    if not rows:
        nothing = Text("You have no level on any channel.")
        return panel(None, widgets.note(nothing))
    network, own = Text("Network"), Text("Your level")
    return panel(None, table([CHANNEL, network, own, MEMBERS, DESCRIPTION], rows))


def _overview(view: View) -> Node:
    channel = view.channel
    accounts = {account.id: account for account in view.snapshot.accounts}
    names = {holder: holder_name(accounts, holder) for holder in channel.levels}
    ranked = sorted(channel.levels.items(), key=lambda item: (-item[1], names[item[0]].lower()))
    members = widgets.paged_table(
        view,
        [ACCOUNT, LEVEL],
        lambda count, skip: ranked[skip:][:count],
        lambda member: [names[member[0]], member[1]],
    )
    reader = view.has(CHANNEL_READER, channel)
    return [
        widgets.note(plain(channel.description)) if channel.description else None,
        _activity(view) if reader else None,
        tag("div", panel(MEMBERS, members), _talkers(view) if reader else None, class_="pair"),
        _chansets(view) if view.has(CHANNEL_MANAGER, channel) else None,
    ]


def _activity(view: View) -> Node:
    days = widgets.recent_days(view)
    lines = {day: count for day, count, _ in activity.by_day(view.db, view.channel.id, days[0])}
    return panel(Text("Activity"), widgets.daily_bars(lines, days, LINES))


def _talkers(view: View) -> Node:
    channel_id, days = view.channel.id, widgets.recent_days(view)
    keenest = dict(activity.ranking(view.db, channel_id, days, TALKERS_SHOWN).leaders)
    nicks = activity.spellings(view.db, channel_id, keenest)
    rows: list[list[Node]] = [[nicks[key], lines] for key, lines in keenest.items()]
    title = Text("Most active in {count} days", count=len(days))
    return panel(title, table([NICK, LINES], rows))


def _chansets(view: View) -> Node:
    flags = view.channel.flags
    declared = (chanset for feature in view.features for chanset in feature.chansets)
    rows: list[list[Node]] = []
    for chanset in sorted(declared, key=lambda each: each.name.lower()):
        enabled = flags.get(chanset.name, chanset.default)
        state = widgets.state("on" if enabled else "off", yes_no(enabled))
        rows.append(
            [tag("code", chanset.name), state, prose(widgets.with_code(view, chanset.description))]
        )
    headings = [Text("Flag"), Text("On", context="flag"), DESCRIPTION]
    return panel("Chansets", table(headings, rows))


PAGES = [
    Page("", Text("Channels"), _listing),
    Page("channel", Text("Overview"), _overview, of_channel=True),
]
