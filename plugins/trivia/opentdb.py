"""Questions from Open Trivia DB."""

from html import unescape

from mediabot.plugin import Bot, Unavailable, plain, shorten, sleep
from mediabot.services.json_api import expecting_format, get_json

from .files import ANSWER_MAX_BYTES, CATEGORY_MAX_BYTES, QUESTION_MAX_BYTES
from .question import LETTERS, Question
from .settings import OPENTDB_URL

RETRY_SECONDS = 6  # The service answers one request per address in 5 s. We retry once.
_NOT_ENOUGH, _TOO_SOON = 1, 5  # Values of `response_code`.
_FIRST_CATEGORY = 9

_NAMES = (
    "general, books, film, music, theatre, television, video games, board games, science, "
    "computers, maths, mythology, sports, geography, history, politics, art, celebrities, "
    "animals, vehicles, comics, gadgets, anime, cartoons"
)
CATEGORIES = {name: number for number, name in enumerate(_NAMES.split(", "), _FIRST_CATEGORY)}
OTHER_NAMES = {"movies": "film", "tv": "television", "math": "maths"}
OTHER_NAMES |= {"nature": "animals", "manga": "anime"}


async def fetch(bot: Bot, category: str, difficulty: str, count: int) -> list[Question]:
    """Return that many questions, or none if it has fewer."""
    query = {"amount": count, "type": "multiple"}
    query |= {"category": CATEGORIES[category]} if category else {}
    query |= {"difficulty": difficulty} if difficulty else {}
    for is_retry in (False, True):
        if is_retry:
            await sleep(bot.loop, RETRY_SECONDS)
        try:
            answer = await get_json(bot, bot.config[OPENTDB_URL], query)
        except Unavailable as error:
            if error.reason != "http_429":
                raise
            continue
        with expecting_format():
            if (code := answer["response_code"]) == _TOO_SOON:
                continue
            if code not in {0, _NOT_ENOUGH}:
                raise ValueError
            return [_question(bot, **result) for result in answer["results"][:count]]
    raise Unavailable("busy", "Open Trivia DB asks for fewer requests")


def _question(
    bot: Bot,
    question: str,
    correct_answer: str,
    incorrect_answers: list[str],
    category: str,
    difficulty: str,
    **_: object,
) -> Question:
    given = [correct_answer, *incorrect_answers][: len(LETTERS)]
    choices = list(dict.fromkeys(_clean(each, 2 * ANSWER_MAX_BYTES) for each in given))
    answer = choices[0]
    if len(choices) < 2 or not all(choices):
        raise ValueError
    bot.world.random.shuffle(choices)
    topic = _clean(category, CATEGORY_MAX_BYTES), _clean(difficulty, CATEGORY_MAX_BYTES)
    return Question(_clean(question, QUESTION_MAX_BYTES), (answer,), *topic, tuple(choices))


def _clean(text: str, max_bytes: int) -> str:
    return shorten(plain(unescape(text)), max_bytes)
