"""What the council says in its own words: qualifications, and why there is no answer."""

from collections.abc import Mapping

from mediabot.plugin import Refusal, Series, Text

UNSOURCED = Text("(No sources)")
PARTIAL = Text("The sources cover only part of this.")
INSUFFICIENT = Text("The sources that I found do not establish that.")
NOTHING_FOUND = Text("I found nothing on that. Try other words.")
WITHHELD = Text("My draft did not match its sources, so I withheld it.")
NO_SYNTHESIS = Text("The AI models could not answer.")

_CAUSES = {
    "service": Text("overloaded or down"),
    "transport": Text("unreachable or too slow"),
    "tls": Text("TLS failure"),
    "access": Text("key refused"),
    "quota": Text("out of credit"),
    "rate": Text("rate limit reached"),
    "model": Text("unknown model"),
    "request": Text("request refused"),
    "unusable": Text("unusable reply"),
    "late": Text("too slow"),
}
_LIMITS = {
    "user": Text("You have used all your questions for today. They come back at 00:00 UTC."),
    "channel": Text(
        "This channel has used all its questions for today. They come back at 00:00 UTC."
    ),
    "budget": Text("Today's AI budget is spent. It comes back at 00:00 UTC."),
    "rate": Text("Too many questions at once. Try again in a minute."),
}


def quotation(host: str, words: str) -> Text:
    return Text("A quotation from {host}: {words}", host=host, words=words)


def failed(failures: Mapping[str, str]) -> Refusal:
    """Name each service that failed, with the reason."""
    named = (
        Text("{service}: {cause}", service=service, cause=_CAUSES[reason])
        for service, reason in failures.items()
    )
    causes = Series(named, "; ")
    return Refusal("I cannot answer now ({causes}).", causes=causes)


def over_limit(which: str) -> Refusal:
    return Refusal(_LIMITS[which])
