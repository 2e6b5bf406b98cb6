"""Puts a public question set's articles in one folder, and asks its questions of that folder."""

from random import Random

from mediabot.features.council.library import Library
from mediabot.features.council.own_sources import ChannelDocuments
from mediabot.features.council.question import Question


def write_articles(folder, articles):
    folder.mkdir(exist_ok=True)
    for number, article in enumerate(articles):
        text = "\n\n".join([f"# {article['title'].replace('_', ' ')}", *article["paragraphs"]])
        (folder / f"{number}.md").write_text(text, encoding="utf-8")


def catalogue_for(harness, text):
    question = Question(text, "en", manuals=harness.bot.service(Library).manuals)
    return harness.finish(ChannelDocuments(harness.bot, question).catalogue())


def answers_reached(harness, articles, asked, count):
    """Tell, for each question, whether a model is called and shown the answer in its article."""
    cases = [(article, case) for article in asked for case in article["questions"]]
    reached = []
    for article, case in Random(1).sample(cases, min(count, len(cases))):
        catalogue = catalogue_for(harness, case["question"])
        file, answer = f"{articles.index(article)}.md", " ".join(case["answer"].split())
        is_shown = any(
            answer in passage.text and catalogue.sources[passage.source_id].url.startswith(file)
            for passage in catalogue.passages.values()
        )
        reached.append(is_shown and catalogue.best_on_subject() is not None)
    return reached
