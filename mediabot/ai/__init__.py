"""Providers, research, evidence and the council. Only this file is loaded at start."""

from mediabot.core.rooms import Chanset
from mediabot.i18n import Text

META_AI = Chanset(
    "MetaAI",
    Text(
        "Send what is addressed to the bot to the AI providers, and answer it.",
        "Envoyer aux fournisseurs d'IA ce qui est adressé au bot, et y répondre.",
    ),
)
