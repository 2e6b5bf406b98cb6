"""The list of channels, and a channel's members, activity, chansets and log."""

from mediabot.core.rights import CHANNEL_MANAGER, CHANNEL_READER
from mediabot.i18n import Text, yes_no
from mediabot.irc.isupport import DEFAULT_CASEMAPPING, ISupport
from mediabot.store import activity, log
from mediabot.store.log import Kind, Line
from mediabot.text import plain
from mediabot.web.console import widgets
from mediabot.web.console.view import Page, View
from mediabot.web.console.widgets import ACCOUNT, CHANNEL, LEVEL, WHEN, panel, prose, table
from mediabot.web.markup import Node, tag

LOG_ROWS = 100
TALKERS_SHOWN = 10
NICK = Text("Nick", "Pseudo")
LINES = Text("Lines", "Lignes")
MEMBERS = Text("Members", "Membres")
DESCRIPTION = Text("Description", "Description")

_EVENTS = {
    Kind.JOIN: Text("joined", "arrive"),
    Kind.PART: Text("left", "part"),
    Kind.QUIT: Text("quit", "se déconnecte"),
    Kind.KICKED: Text("was kicked by", "subit une expulsion par"),
    Kind.RENAMED_TO: Text("is now", "devient"),
    Kind.MODE: Text("set the modes", "change les modes"),
    Kind.TOPIC: Text("set the topic", "change le sujet"),
}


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
        nothing = Text("You have no level on any channel.", "Vous n'avez de niveau nulle part.")
        return panel(None, widgets.note(nothing))
    network, own = Text("Network", "Réseau"), Text("Your level", "Votre niveau")
    return panel(None, table([CHANNEL, network, own, MEMBERS, DESCRIPTION], rows))


def _overview(view: View) -> Node:
    channel = view.channel
    names = {account.id: account.name for account in view.snapshot.accounts}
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
    return panel(Text("Activity", "Activité"), widgets.daily_bars(lines, days, LINES))


def _talkers(view: View) -> Node:
    channel_id, days = view.channel.id, widgets.recent_days(view)
    keenest = dict(activity.ranking(view.db, channel_id, days, TALKERS_SHOWN).leaders)
    nicks = activity.spellings(view.db, channel_id, keenest)
    rows: list[list[Node]] = [[nicks[key], lines] for key, lines in keenest.items()]
    title = Text(f"Most active in {len(days)} days", f"Les plus actifs en {len(days)} jours")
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
    headings = [Text("Flag", "Option"), Text("On", "Active"), DESCRIPTION]
    return panel("Chansets", table(headings, rows))


def _log(view: View) -> Node:
    channel = view.channel
    casemapping = view.snapshot.casemappings.get(channel.network, DEFAULT_CASEMAPPING)
    lines = log.search(
        view.db,
        channel.id,
        LOG_ROWS + 1,
        words=view.text("q"),
        nick_key=ISupport(casemapping).fold(view.text("nick")),
        before_id=view.number("before", 1 << 62),
    )
    links = []
    if "before" in view.query:
        links.append(widgets.page_link(view, Text("Newest", "Plus récent"), before=1 << 62))
    if len(lines) > LOG_ROWS:
        last = lines[LOG_ROWS - 1].id
        links.append(widgets.page_link(view, Text("Older", "Plus ancien"), before=last))
    rows = (_log_row(line) for line in lines[:LOG_ROWS])
    return panel(
        None,
        widgets.search_form(view, {"q": Text("Words", "Mots"), "nick": NICK}),
        tag("div", table([WHEN, NICK, Text("Line", "Ligne")], rows), class_="log"),
        tag("p", links, class_="pager"),
    )


def _log_row(line: Line) -> list[Node]:
    text = plain(line.text)
    said: Node = prose(f"* {line.nick} {text}" if line.kind == Kind.ACTION else text)
    if event := _EVENTS.get(line.kind):
        is_reason = text and line.kind in {Kind.PART, Kind.QUIT}
        said = widgets.state("off", prose(event, f" ({text})" if is_reason else f" {text}"))
    # The date leads to the line among its neighbours.
    context = f"?channel={line.channel_id}&before={line.id + 1}"
    return [tag("a", widgets.moment(line.at), href=context), line.nick, said]


PAGES = [
    Page("", Text("Channels", "Salons"), _listing),
    Page("channel", Text("Overview", "Aperçu"), _overview, of_channel=True),
    Page("log", Text("Log", "Journal"), _log, CHANNEL_READER, of_channel=True),
]
