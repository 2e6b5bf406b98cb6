"""`mediabot ask`: the council's own flow, from a shell. It counts against the daily budget."""

import argparse
import json
import sys
from collections.abc import Mapping
from functools import partial

from mediabot import app, built_in
from mediabot.adapters.system import real_world
from mediabot.cli import EXIT_FAILED
from mediabot.cli.owner import become_owner
from mediabot.config.sections.main import COMMAND_CHAR, DATA_DIR, LANG
from mediabot.core.bot import Bot
from mediabot.core.bus import Subscription
from mediabot.core.events import Diagnostic
from mediabot.features.council import knowledge, routing
from mediabot.features.council.council import Council
from mediabot.features.council.folders import Manual
from mediabot.features.council.library import Library
from mediabot.features.council.question import QUESTION_MAX_CHARS, Answer, Question
from mediabot.features.council.words import language_of
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.tasks import sleep
from mediabot.services.ai.models import Models
from mediabot.services.ai.wire import list_at, text_at
from mediabot.text import plain

Step = Mapping[str, object]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument("--channel", help="search only this channel's documents; default: all")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with the steps")
    parser.add_argument(
        "--steps", action="store_true", help="show each step's timing and the chosen passages"
    )


def run(options: argparse.Namespace) -> int:
    text = plain(" ".join(options.question))
    if not 0 < len(text) <= QUESTION_MAX_CHARS:
        raise Unavailable("usage", f"a question has 1 to {QUESTION_MAX_CHARS} characters")
    load = partial(built_in.load_config, options.conf)
    config = load()
    become_owner(config[DATA_DIR])  # It writes the indexes of the documents, as the bot does.
    reactor, world = real_world()
    bot = app.build_bot(world, config, load)
    for warning in bot.config.warnings:
        print(warning, file=sys.stderr)
    steps: list[Step] = []
    started = bot.loop.clock.monotonic()

    def note(event: Diagnostic) -> None:
        ended = round((bot.loop.clock.monotonic() - started) * 1000)
        steps.append({"topic": event.topic, "ended_ms": ended, **event.fields})

    bot.bus.add(Subscription(Diagnostic, note, bot.scope("core")))
    try:
        answer = reactor.run(_answer_and_close(bot, text, options.channel))
    except (Refusal, Unavailable) as error:
        if options.json:
            print(json.dumps({"error": str(error), "steps": steps}, indent=2))
            return EXIT_FAILED
        if options.steps:
            _print_steps(steps)
        raise
    if options.json:
        _print_json(answer, steps)
        return 0
    if options.steps:
        _print_steps(steps)
        _print_catalogue(answer)
    print(answer.text, *(f"  {citation.url}" for citation in answer.citations), sep="\n")
    return 0


async def _answer_and_close(bot: Bot, text: str, channel: str | None) -> Answer:
    language = language_of(text, bot.config[LANG])
    try:
        if lines := knowledge.public_answer(bot, text, bot.config[COMMAND_CHAR], language):
            return Answer(" ".join(lines), "local")
        council = bot.service(Council)
        council.check_ready()
        manuals = await _indexed_manuals(bot, channel)
        await bot.service(Models).spend("ask")
        kind = routing.route(text, False, lambda _: False).kind
        return await council.answer(Question(text, language, manuals=manuals), kind)
    finally:
        await sleep(bot.loop, 0)  # Calls that were cancelled are still counted.
        await bot.db.close(bot.now())


async def _indexed_manuals(bot: Bot, channel: str | None) -> list[Manual]:
    library = bot.service(Library)
    manuals = [
        manual
        for manual in library.manuals
        if channel is None or channel.lower() in map(str.lower, manual.channels)
    ]
    if channel and not manuals:
        raise Unavailable("usage", f"no [documents] section names {channel}")
    await library.refresh()
    for manual in manuals:
        if fault := library.faults.get(manual.name):
            raise Unavailable("documents", fault)
    return manuals


def _print_json(answer: Answer, steps: list[Step]) -> None:
    document = {
        "answer": answer.text,
        "basis": answer.basis,
        "sources": [citation._asdict() for citation in answer.citations],
        "catalogue": answer.catalogue,
        "steps": steps,
    }
    print(json.dumps(document, indent=2))


def _print_steps(steps: list[Step]) -> None:
    for step in steps:
        name = f"{step.get('step', step['topic'])} {step.get('provider', '')}"
        shown = {"topic", "ended_ms", "step", "provider", "ms", "outcome"}
        rest = " ".join(
            f"{key}={value}" for key, value in step.items() if value and key not in shown
        )
        timing = f"at {step['ended_ms']:>5} ms, took {step.get('ms', 0):>5} ms"
        print(f"{timing}  {name:20} {step['outcome']} {rest}")


def _print_catalogue(answer: Answer) -> None:
    for source in answer.catalogue:
        print(f"\n[{source['id']}] {source['url']} ({source['date'] or 'date unknown'})")
        for passage in list_at(source, "passages"):
            print(f"  {text_at(passage, 'passage_id')}  {plain(text_at(passage, 'text'))}")
    print()
