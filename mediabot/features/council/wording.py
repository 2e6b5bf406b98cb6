"""What the council says in its own words: qualifications, and why there is no answer."""

from collections.abc import Mapping

from mediabot.plugin import Refusal, Text

UNSOURCED = Text("(No sources)", "(Sans sources)")
PARTIAL = Text("The sources cover only part of this.", "Les sources ne répondent qu'en partie.")
INSUFFICIENT = Text(
    "The sources that I found do not establish that.",
    "Les sources trouvées ne permettent pas de l'établir.",
)
NOTHING_FOUND = Text(
    "I found nothing on that. Try other words.", "Je n'ai rien trouvé. Essayez d'autres mots."
)
WITHHELD = Text(
    "My draft did not match its sources, so I withheld it.",
    "Ma réponse ne concordait pas avec ses sources : je l'ai écartée.",
)
NO_SYNTHESIS = Text("The AI models could not answer.", "Les modèles d'IA n'ont pas pu répondre.")

_CAUSES = {
    "service": Text("overloaded or down", "surchargé ou en panne"),
    "transport": Text("unreachable or too slow", "injoignable ou trop lent"),
    "tls": Text("TLS failure", "échec TLS"),
    "access": Text("key refused", "clé refusée"),
    "quota": Text("out of credit", "crédit épuisé"),
    "rate": Text("rate limit reached", "débit limité"),
    "model": Text("unknown model", "modèle inconnu"),
    "request": Text("request refused", "requête refusée"),
    "unusable": Text("unusable reply", "réponse inutilisable"),
    "late": Text("too slow", "trop lent"),
}
_LIMITS = {
    "user": Text(
        "You have used all your questions for today. They come back at 00:00 UTC.",
        "Vous avez posé toutes vos questions du jour. Reprise à 00:00 UTC.",
    ),
    "channel": Text(
        "This channel has used all its questions for today. They come back at 00:00 UTC.",
        "Ce salon a posé toutes ses questions du jour. Reprise à 00:00 UTC.",
    ),
    "budget": Text(
        "Today's AI budget is spent. It comes back at 00:00 UTC.",
        "Le budget d'IA du jour est épuisé. Reprise à 00:00 UTC.",
    ),
    "rate": Text(
        "Too many questions at once. Try again in a minute.",
        "Trop de questions à la fois. Réessayez dans une minute.",
    ),
}


def quotation(host: str, words: str) -> Text:
    return Text(f"A quotation from {host}: {words}", f"Citation de {host} : {words}")


def failed(failures: Mapping[str, str]) -> Refusal:
    """Name each service that failed, with the reason."""
    causes = Text(
        "; ".join(f"{name}: {_CAUSES[reason].en}" for name, reason in failures.items()),
        "; ".join(f"{name} : {_CAUSES[reason].fr}" for name, reason in failures.items()),
    )
    return Refusal(f"I cannot answer now ({causes.en}).", f"Je ne peux pas répondre ({causes.fr}).")


def over_limit(which: str) -> Refusal:
    return Refusal(*_LIMITS[which])
