"""The council: whether it can answer now, and the search engine that its inquiries share."""

from mediabot.plugin import Bot, Refusal
from mediabot.services.ai import settings as ai_settings
from mediabot.services.ai.models import Models

from . import wording
from .engines import ENGINES, engine_name
from .inquiry import Inquiry
from .question import Answer, Question
from .routing import Kind
from .search import Engine


class Council:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._models = bot.service(Models)
        self._engine: Engine | None = None

    def check_ready(self) -> None:
        """Refuse before anything is spent, if the quorum cannot be met."""
        providers = self._models.providers
        resting = {each.name: each.health.resting for each in providers if each.health.resting}
        if not self._bot.config[ai_settings.ENABLED]:
            raise Refusal("The AI council is switched off.")
        if len(providers) < max(1, self._models.quorum):
            raise Refusal(
                "Too few AI providers are set up. The bot's operator can run: mediabot probe"
            )
        if len(providers) - len(resting) < self._models.quorum:
            raise wording.failed(resting)

    async def answer(self, question: Question, kind: Kind, last_subject: str = "") -> Answer:
        """Return the answer, or raise a `Refusal` that says why there is none."""
        name = engine_name(self._bot.config)
        if not name:
            self._engine = None
        elif self._engine is None or self._engine.config is not self._bot.config:
            self._engine = ENGINES[name](self._bot.world, self._bot.config)
        return await Inquiry(self._bot, question, kind, self._engine, last_subject).run()
