"""How soon a researched answer leaves, and what it costs the bot: `python -m tests.bench.council`.

The bot is a real process. Every outside call goes to a fake on loopback that takes 1 s.
"""

import contextlib
import statistics
import tempfile
from pathlib import Path
from random import Random

from mediabot.testing.harness import PASSWORD
from tests.bench.peers.server import Server
from tests.bench.timing import cpu_ms, say
from tests.support.live import BotProcess
from tests.support.vendors import HANG, Vendors, page

RUNS = 5
QUESTIONS = {
    "en": "why does the sky over {} turn red at sunset?",
    "fr": "pourquoi le ciel de {} devient-il rouge au coucher du soleil ?",
}
ANSWERS = {
    "en": "The sky turns red at sunset because light crosses 38 times more air.",
    "fr": "Le ciel devient rouge au coucher du soleil : la lumière traverse 38 fois plus d'air.",
}
WORDS = {
    "en": "the of a light air water over red turn sky history town people which measured 1987 was",
    "fr": "le de à lumière été où rouge ciel histoire société déjà mesuré 1987 l’atmosphère était",
}


def pages(language, size):
    random, words = Random(1), WORDS[language].split()

    def paragraph():
        sentences = (" ".join(random.choices(words, k=18)).capitalize() + "." for _ in range(4))
        return " ".join(sentences)

    texts = ["\n".join(paragraph() for _ in range(size // 300))[:size] for _ in range(3)]
    texts[1] = f"{texts[1][: size // 2]}\n{ANSWERS[language]}\n{texts[1][size // 2 :]}"
    return [page(f"https://site{number}.example/", text) for number, text in enumerate(texts)]


def arrival(server, start, seconds=10):
    """Return when the bot said a line that starts so, or None."""

    def found():
        return next((at for at, text in server.said if text.startswith(start)), None)

    server.wait(found, seconds)
    return found()


def one_answer(server, bot, nick, question):
    """Return the seconds to the first line, and the bot's CPU time."""
    server.said.clear()
    cpu, asked = cpu_ms(bot.process), say(server, nick, f"mediabot: {question}")
    assert arrival(server, "Sources")
    server.pause(0.05)
    return arrival(server, f"{nick}: ") - asked, cpu_ms(bot.process) - cpu


def slowest_echo_ms(server, nick, question):
    server.said.clear()
    say(server, nick, f"mediabot: {question}")
    waits = []
    while not arrival(server, "Sources", 0.002):
        word = f"now{len(waits)}."
        sent = say(server, "ann", f"!echo {word}")
        waits.append(arrival(server, word) - sent)
    return max(waits) * 1000


def measure(server, bot, vendors):
    print(f"{'case':34} {'first line, s':>14} {'CPU, ms':>8} {'slowest !echo, ms':>18}")
    cases = [
        ("the first since start, 100 KB", "en", 100_000, False, 1),
        ("3 pages of 2 KB", "en", 2_000, False, RUNS),
        ("3 pages of 100 KB", "en", 100_000, False, RUNS),
        ("3 pages of 100 KB, French", "fr", 100_000, False, RUNS),
        ("one provider never answers", "en", 100_000, True, RUNS),
    ]
    for number, (name, language, size, hangs, runs) in enumerate(cases):
        vendors.pages = pages(language, size)
        vendors.script["openai"] = [HANG] * (runs + 1) * hangs
        nick = f"asker{number}"
        asked = [QUESTIONS[language].format(f"town {run}") for run in range(runs + 1)]
        results = [one_answer(server, bot, nick, question) for question in asked[1:]]
        waited, cpu = map(statistics.median, zip(*results, strict=True))
        echo = slowest_echo_ms(server, nick, asked[0])
        print(f"{name:34} {waited:14.2f} {cpu:8.1f} {echo:18.1f}")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Server({"#lab": ["ann"]})) as server,
        Vendors().serve() as vendors,
    ):
        vendors.seconds = 1
        services = ("openai", "anthropic", "gemini", "tavily")
        settings = vendors.settings(*services, meta_ai="RATE_MAX=0\nGLOBAL_RATE_MAX=0")
        with BotProcess(Path(folder), server.port, f"{settings}[main]\nLOG_LEVEL=warning") as bot:
            bot.add_user("ann")
            bot.start()
            server.wait(lambda: server.requested, 10)
            say(server, "ann", f"login ann {PASSWORD}", "mediabot")
            server.wait(lambda: server.said, 10)
            say(server, "ann", "!chanset +MetaAI")
            server.pause(2)
            measure(server, bot, vendors)


if __name__ == "__main__":
    main()
