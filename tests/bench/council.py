"""How soon a researched answer leaves, and what it costs the bot: `python -m tests.bench.council`.

The bot is a real process on ngircd. Every outside call goes to a fake on loopback that takes 1 s.
"""

import statistics
import tempfile
import time
from pathlib import Path
from random import Random

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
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


def cpu_ms(process):
    """Of all its threads, from the scheduler's own count."""
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e6


def one_answer(bot, ann, question):
    """Return the seconds to the first line, and the bot's CPU time."""
    cpu, started = cpu_ms(bot.process), time.monotonic()
    assert ann.ask(f"mediabot: {question}").startswith(f"{ann.nick}: ")
    waited = time.monotonic() - started
    ann.expect("Sources")
    return waited, cpu_ms(bot.process) - cpu


def slowest_echo(ann, question):
    ann.send(f"PRIVMSG #lab :mediabot: {question}")
    slowest, heard = 0.0, len(ann.heard)
    while not any("Sources" in line for line in ann.heard[heard:]):
        started = time.monotonic()
        ann.send("PRIVMSG #lab :!echo now")
        ann.expect(":now$")
        slowest = max(slowest, time.monotonic() - started)
        time.sleep(0.002)
    return slowest * 1000


def measure(ircd, bot, vendors):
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
        with Client(ircd.port, f"ann{number}") as ann:
            asked = [QUESTIONS[language].format(f"town {run}") for run in range(runs + 1)]
            results = [one_answer(bot, ann, question) for question in asked[1:]]
            waited, cpu = map(statistics.median, zip(*results, strict=True))
            print(f"{name:34} {waited:14.2f} {cpu:8.1f} {slowest_echo(ann, asked[0]):18.1f}")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Ircd("ngircd") as ircd,
        Vendors().serve() as vendors,
    ):
        vendors.seconds = 1
        limits = "RATE_MAX=0\nGLOBAL_RATE_MAX=0"
        settings = vendors.settings("openai", "anthropic", "gemini", "tavily", meta_ai=limits)
        with BotProcess(Path(folder), ircd.port, settings) as bot, Client(ircd.port, "ann") as ann:
            bot.add_user("ann")
            bot.start()
            ann.expect(":mediabot.* JOIN")
            ann.login()
            ann.ask("!chanset +MetaAI")
            measure(ircd, bot, vendors)


if __name__ == "__main__":
    main()
