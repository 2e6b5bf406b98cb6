"""Providers, research, evidence and the council. Only this file is loaded at start."""

from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text


def lacks_provider(room: Room) -> Text | None:
    from mediabot.ai.models import Models

    if room.network.bot.service(Models).configured:
        return None
    return Text("an AI provider in my configuration", "un fournisseur d'IA dans ma configuration")


META_AI = Chanset(
    "MetaAI",
    Text(
        "Send what is addressed to the bot to the AI providers, and answer it.",
        "Envoyer aux fournisseurs d'IA ce qui est adressé au bot, et y répondre.",
    ),
    lacks=lacks_provider,
)
