"""Puts a public question set's articles in one folder, and asks its questions of that folder."""

from datetime import date

from mediabot.features.council.library import Library
from mediabot.features.council.own_sources import ChannelDocuments
from mediabot.features.council.prompts import Prompts
from mediabot.features.council.question import Question
from mediabot.plugin import ENGLISH
from mediabot.services.ai.wire import encode


def write_articles(folder, articles):
    folder.mkdir(exist_ok=True)
    for number, article in enumerate(articles):
        text = "\n\n".join([f"# {article['title'].replace('_', ' ')}", *article["paragraphs"]])
        (folder / f"{number}.md").write_text(text, encoding="utf-8")


def catalogue_for(harness, text):
    question = Question(text, "en", manuals=harness.bot.service(Library).manuals)
    return harness.finish(ChannelDocuments(harness.bot, question).catalogue())


def answers_reached(harness, articles, asked):
    """Tell, for each question, whether a slow model is called and shown its article's answer."""
    cases = [(article, case) for article in asked for case in article["questions"]]
    reached = []
    for article, case in cases:
        catalogue = catalogue_for(harness, case["question"])
        prompts = Prompts(Question(case["question"], ENGLISH, "ann"), date(2026, 9, 30), 100)
        file, answer = f"{articles.index(article)}.md", " ".join(case["answer"].split())
        own = [
            passage.text
            for passage in catalogue.passages.values()
            if answer in passage.text and catalogue.sources[passage.source_id].url.startswith(file)
        ]
        shown = encode(prompts.synthesis(catalogue, {}, is_brief=True).document)
        is_shown = any(encode(text) in shown for text in own)
        reached.append(is_shown and catalogue.best_on_subject() is not None)
    return reached
