"""Reads the answer of OpenAI's own web search, which has links and no passages."""

import re

from mediabot.services.ai.cleaning import clean
from mediabot.services.ai.vendors import Reply
from mediabot.services.ai.wire import Failure

from .exchanges import Citation
from .prompts import CITED_MAX
from .question import Answer
from .search import source_at


def read_cited(reply: Reply) -> Answer:
    sources = (source_at(_without_tracking(url), title) for url, title in reply.links)
    citations = {each.url: Citation(each.url, each.title, "") for each in sources if each.host}
    if not citations or not (text := clean(reply.text)):
        raise Failure("unusable", "no_citation")
    return Answer(text, "supported", list(citations.values())[:CITED_MAX])


def _without_tracking(url: str) -> str:
    return re.sub(r"[?&]utm_source=[\w.]+(?=#|$)", "", url)
