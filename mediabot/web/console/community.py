"""What communities keep in the bot: quotes, factoids, bans, feeds and custom commands."""

from functools import partial

from mediabot.config.sections.main import COMMAND_CHAR
from mediabot.core.rights import CHANNEL_READER, channel_level
from mediabot.i18n import Text, span
from mediabot.store import bans, custom_commands, factoids, feeds, quotes
from mediabot.text import plain
from mediabot.web.console.view import Page, View
from mediabot.web.console.widgets import (
    LEVEL,
    WHEN,
    moment,
    paged_table,
    panel,
    prose,
    search_form,
    state,
    table,
)
from mediabot.web.markup import Node, tag

# As for `bans` and `rss info` on IRC.
BAN_READER = channel_level(75)
FEED_MANAGER = channel_level(400)

_BY = Text("By", "Par")
_HITS = Text("Shown", "Vues")
_NAME = Text("Name", "Nom")
_TEXT = Text("Text", "Texte")


def _quotes(view: View) -> Node:
    def cells(quote: quotes.Quote) -> list[Node]:
        return [
            str(quote.number),
            prose(plain(quote.text)),
            quote.by.nick,
            moment(quote.added_at),
            quote.hits,
        ]

    fetch = partial(quotes.page, view.db, view.channel.id, words=view.text("q"))
    headings = [Text("No.", "N°"), Text("Quote", "Citation"), _BY, WHEN, _HITS]
    return panel(None, search_form(view), paged_table(view, headings, fetch, cells))


def _factoids(view: View) -> Node:
    def cells(fact: factoids.Factoid) -> list[Node]:
        keyword = tag("code", plain(fact.keyword))
        return [keyword, prose(plain(fact.value)), fact.by.nick, moment(fact.learnt_at), fact.hits]

    fetch = partial(factoids.page, view.db, view.channel.id, words=view.text("q"))
    headings = [Text("Keyword", "Mot-clé"), _TEXT, _BY, WHEN, _HITS]
    return panel(None, search_form(view), paged_table(view, headings, fetch, cells))


def _bans(view: View) -> Node:
    def cells(ban: bans.Ban) -> list[Node]:
        left = (
            Text("for good", "définitif") if ban.ends_at is None else span(ban.ends_at - view.now)
        )
        target = tag("code", ban.mask or ban.target)
        return [
            target,
            ban.kind,
            prose(plain(ban.reason)),
            ban.level,
            ban.set_by,
            moment(ban.set_at),
            left,
        ]

    fetch = partial(bans.page, view.db, view.channel.id, view.now)
    headings = [Text("Target", "Cible"), Text("Kind", "Type"), Text("Reason", "Raison"), LEVEL]
    headings += [_BY, WHEN, Text("Time left", "Temps restant")]
    return panel(None, paged_table(view, headings, fetch, cells))


def _feeds(view: View) -> Node:
    manager = view.has(FEED_MANAGER, view.channel)
    rows: list[list[Node]] = [
        [
            plain(feed.name),
            prose(feed.url if manager else feed.site),  # A path or a query may hold a token.
            span(feed.interval_minutes * 60),
            moment(feed.polled_at) if feed.polled_at else None,
            _health(feed),
        ]
        for feed in feeds.of_channel(view.db, view.channel.id)
    ]
    headings = [_NAME, Text("Address", "Adresse"), Text("Every", "Intervalle")]
    headings += [Text("Last poll (UTC)", "Dernier relevé (UTC)"), Text("State", "État")]
    return panel(None, table(headings, rows))


def _health(feed: feeds.Feed) -> Node:
    if not feed.enabled:
        return state("off", Text("off", "arrêté"))
    if feed.failures:
        return state("bad", Text("failing", "en échec"), f" ({feed.error} ×{feed.failures})")
    return state("on", Text("on", "actif"))


def _custom_commands(view: View) -> Node:
    names = {account.id: account.name for account in view.snapshot.accounts}

    def cells(command: custom_commands.CustomCommand) -> list[Node]:
        held = state("off", Text(" (on hold)", " (suspendue)")) if command.held else None
        return [
            [tag("code", view.config[COMMAND_CHAR], command.name), held],
            prose("/me " * command.is_action, plain(command.template)),
            command.category,
            names.get(command.owner_id or 0),
            command.hits,
        ]

    fetch = partial(custom_commands.page, view.db, words=view.text("q"))
    headings = [_NAME, _TEXT, Text("Category", "Catégorie"), _BY, Text("Uses", "Appels")]
    return panel(None, search_form(view), paged_table(view, headings, fetch, cells))


PAGES = [
    Page("quotes", Text("Quotes", "Citations"), _quotes, CHANNEL_READER, of_channel=True),
    Page("factoids", Text("Factoids", "Définitions"), _factoids, CHANNEL_READER, of_channel=True),
    Page("bans", Text("Bans", "Bans"), _bans, BAN_READER, of_channel=True),
    Page("feeds", Text("Feeds", "Flux"), _feeds, CHANNEL_READER, of_channel=True),
    Page("custom", Text("Custom commands", "Commandes personnalisées"), _custom_commands),
]
