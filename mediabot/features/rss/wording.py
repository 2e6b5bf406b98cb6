"""How items, feeds and failures read on IRC."""

from mediabot.plugin import Text, shorten, span
from mediabot.services.markup.fetch import FEED_MAX_BYTES

from .feed_queue import Pace
from .queries import Feed

LINE_MAX_BYTES = 391  # 400 with the marks of an ACTION.
NAME_MAX_BYTES = 80
TITLE_MIN_BYTES = 20  # A link that leaves less room is left out: cut, it would lead nowhere.

_MIB = FEED_MAX_BYTES >> 20
_CAUSES = {
    "bad_url": Text("that URL is not allowed", "cette URL n'est pas permise"),
    "private_address": Text("its address is not public", "son adresse n'est pas publique"),
    "transport": Text("the connection failed", "la connexion a échoué"),
    "tls": Text(
        "its TLS or certificate is faulty", "sa connexion TLS ou son certificat pose problème"
    ),
    "timeout": Text("the server is too slow", "le serveur est trop lent"),
    "too_large": Text(f"it is over {_MIB} MiB", f"il dépasse {_MIB} Mio"),
    "too_many_redirects": Text("too many redirects", "trop de redirections"),
    "not_a_feed": Text("it is not RSS, RDF or Atom", "ce n'est ni du RSS, ni du RDF, ni de l'Atom"),
    "malformed": Text("it is cut short or malformed", "il est tronqué ou mal formé"),
    "entities": Text("it declares XML entities", "il déclare des entités XML"),
    "bad_encoding": Text("its encoding is unknown", "son encodage est inconnu"),
    "too_complex": Text("it is too costly to parse", "il est trop coûteux à analyser"),
    "busy": Text("I am too busy", "je suis trop occupé"),
}


def cause(reason: str) -> Text:
    code = reason.replace("http_", "HTTP ").replace("_", " ")
    return _CAUSES.get(reason) or Text(code, code)


def headline(name: str, title: str, link: str, start: str = "") -> str:
    head = f"{start}\x0313[{shorten(name, NAME_MAX_BYTES)}]\x036 "
    tail = f" \x0313\x02-\x02\x0314 {link}" if link else ""
    room = LINE_MAX_BYTES - len(head.encode())
    if room - len(tail.encode()) < TITLE_MIN_BYTES:
        tail = ""
    return head + shorten(title or "…", room - len(tail.encode())) + tail


def announcement(name: str, title: str, link: str) -> str:
    return headline(name, title, link, "- news \x02:\x02 ")


def listed(feed: Feed) -> Text:
    if not feed.enabled:
        return Text(f"{feed.name} (off)", f"{feed.name} (arrêté)")
    if feed.failures:
        return Text(f"{feed.name} (failing)", f"{feed.name} (en échec)")
    return Text(feed.name, feed.name)


def settings(feed: Feed) -> Text:
    every, most = f"{feed.interval_minutes} min", feed.max_items
    if not feed.enabled:
        return Text(f"off (every {every}, max {most})", f"arrêté (toutes les {every}, max {most})")
    return Text(f"every {every}, max {most}", f"toutes les {every}, max {most}")


def health(feed: Feed, now: float) -> list[Text]:
    ago, due, why = span(now - feed.polled_at), span(feed.due_at - now), cause(feed.error)
    parts = [Text(f"last poll {ago.en} ago", f"relevé il y a {ago.fr}")] if feed.polled_at else []
    if count := feed.failures:
        parts.append(
            Text(f"failed ({count} in a row): {why.en}", f"échec ({count} de suite) : {why.fr}")
        )
    if feed.enabled:
        parts.append(Text(f"next in {due.en}", f"prochain dans {due.fr}"))
    return parts


def limit(pace: Pace, now: float) -> list[Text]:
    if not pace.limited:
        return [Text("no limit", "aucune limite")]
    gap, daily, wait = span(pace.gap_minutes * 60), pace.daily, span(pace.wait(now))
    parts = []
    if pace.gap_minutes:
        parts.append(Text(f"{gap.en} between items", f"{gap.fr} entre deux articles"))
    if daily:
        parts.append(Text(f"{daily} in 24 h at most", f"{daily} en 24 h au plus"))
    parts.append(Text(f"{pace.waiting} waiting", f"{pace.waiting} en attente"))
    if pace.wait(now):
        parts.append(Text(f"next slot in {wait.en}", f"prochain créneau dans {wait.fr}"))
    return parts
