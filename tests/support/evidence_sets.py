"""The passage, swap and claim tests, on the public sets that docs/council-evidence.md credits.

Each set has two parts. The checks were tuned on the first, and are reported on the second.
"""

import re
from collections import defaultdict
from random import Random

from mediabot.features.council import passages
from mediabot.features.council.evidence import Catalogue, Fault
from mediabot.features.council.search import Source
from mediabot.features.council.subject import Subject
from mediabot.services.ai.wire import encode

CATALOGUE_CHARS = 3000
CLAIM_CITATIONS = 3
SHAPES = {
    "figure": re.compile(r"\d+(?:[.,]\d+)*"),
    "name": re.compile(r"[A-ZÉ][a-zà-ÿ]+(?: [A-ZÉ][a-zà-ÿ]+){0,2}"),
}


def parts(items):
    return {"tuning": items[::2], "held out": items[1::2]}


def passage_misses(articles, count=None, seed=1, asked=None):
    """Hide each question's article among 14 others, on three pages. Return misses and trials."""
    random = Random(seed)
    cases = [
        (article, question) for article in asked or articles for question in article["questions"]
    ]
    cases = random.sample(cases, min(count or len(cases), len(cases)))
    misses = 0
    for article, question in cases:
        shuffled = [article, *random.sample([each for each in articles if each is not article], 14)]
        random.shuffle(shuffled)
        query = passages.Query(question["question"])
        pages = [
            query.scan(
                "\n".join(text for each in shuffled[at : at + 5] for text in each["paragraphs"])
            )
            for at in (0, 5, 10)
        ]
        chosen = [choice.text for choice in passages.choose(query, pages, CATALOGUE_CHARS)]
        assert sum(map(len, chosen)) <= CATALOGUE_CHARS
        own, answer = _spaced(" ".join(article["paragraphs"])), _spaced(question["answer"])
        misses += not any(answer in text and text in own for text in chosen)
    return misses, len(cases)


def catalogue_of(question, text, title="", queries=(), subject=None):
    source = Source("https://a.example/", title, None, text)
    query, subject = passages.Query(question, queries), subject or Subject([question, *queries])
    return Catalogue(query, subject, {source: query.scan(text)}, CATALOGUE_CHARS)


def fault(catalogue, answer, support, question):
    """Return why a reply is stopped at first pass, or "" if it is published."""
    reply = encode({"answer": answer, "basis": "supported", "support": support})
    try:
        catalogue.bind(reply, question)
    except Fault as error:
        return error.reason
    return ""


def swap_verdicts(articles, count=None, seed=1):
    """Return, for each kind of reply, whether each one was published."""
    random, published = Random(seed), defaultdict(list)
    cases = [
        (article, question, shape)
        for article in articles
        for question in article["questions"]
        for shape, pattern in SHAPES.items()
        if pattern.fullmatch(question["answer"])
    ]
    for article, case, shape in random.sample(cases, min(count or len(cases), len(cases))):
        question, answer = case["question"], case["answer"]
        own = _spaced(article["paragraphs"][case["paragraph"]])
        whole_word = re.compile(rf"(?<!\w){re.escape(answer)}(?!\w)")
        catalogue = _catalogue_of_article(question, article)
        for name, passage in catalogue.passages.items():
            if passage.text in own and whole_word.search(passage.text):
                replies = {"true": passage.text}
                if others := _same_shape(article, case, shape):
                    replies[shape] = whole_word.sub(random.choice(others), passage.text)
                for kind, reply in replies.items():
                    published[kind].append(not fault(catalogue, reply, [name], question))
                break
        other = random.choice([each for each in articles if each is not article])
        catalogue = _catalogue_of_article(question, other)
        reply = catalogue.passages["p1"].text
        published["off topic"].append(not fault(catalogue, reply, ["p1"], question))
    return published


def _catalogue_of_article(question, article):
    return catalogue_of(question, "\n".join(article["paragraphs"]), article["title"])


def _same_shape(article, case, shape):
    """Return the figures, or the names inside sentences, that only other paragraphs have."""
    own = article["paragraphs"][case["paragraph"]]
    pattern = re.compile(rf"(?<=[a-z,] ){SHAPES[shape].pattern}(?!\w)")
    found = {each for text in article["paragraphs"] for each in pattern.findall(text)}
    return sorted(each for each in found if each not in own)


def claim_verdicts(claims):
    """Return, for the supported claims and for the others, whether each was kept.

    A claim has no question. It chooses the catalogue itself, and cites the best passages.
    """
    supported, others = [], []
    for claim in claims:
        lines = claim["evidence"]
        title = lines[0].partition("TITLE: ")[2]
        catalogue = catalogue_of(claim["claim"], "\n".join(lines), title, subject=Subject([]))
        kept = not fault(catalogue, claim["claim"], list(catalogue.passages)[:CLAIM_CITATIONS], "")
        (supported if claim["label"] == "supported" else others).append(kept)
    return supported, others


def _spaced(text):
    return " ".join(text.split())
