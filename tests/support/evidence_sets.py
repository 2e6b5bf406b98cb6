"""The passage test and the claim test, on the public sets that docs/council-evidence.md credits."""

from random import Random

from mediabot.features.council import figures, passages
from mediabot.testing.fakes import FakeLoop

CATALOGUE_CHARS = 3000


def passage_misses(articles, count=None, seed=1):
    """Hide each question's article among 14 others, on three pages. Return misses and trials."""
    random = Random(seed)
    cases = [(article, question) for article in articles for question in article["questions"]]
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


def unsupported(answer, *evidence):
    loop = FakeLoop()
    return loop.finish(figures.unsupported(loop, answer, *evidence))


def claim_verdicts(claims):
    """Return, for the supported claims and for the others, whether each was kept."""
    supported, others = [], []
    for claim in claims:
        kept = not unsupported(claim["claim"], "\n".join(claim["evidence"]))
        (supported if claim["label"] == "supported" else others).append(kept)
    return supported, others


def _spaced(text):
    return " ".join(text.split())
