"""Times a search of 10,000 documents: `python -m tests.bench.documents`.

Each has five sections of 120 words. Words are drawn by Zipf's law, so that a question has both
common and rare ones. The time is that of the CPU, from the question to its chosen passages.
"""

import itertools
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

from mediabot import app, built_in
from mediabot.adapters.system import real_world
from mediabot.features.council.library import Library
from mediabot.features.council.own_sources import ChannelDocuments
from mediabot.features.council.question import Question

DOCUMENTS = 10_000
VOCABULARY = 50_000
QUESTIONS = 300
TARGET_MS = 50

random = Random(1)
WORDS = ["".join(random.choices("bcdfghklmnprtvwz", k=7)) for _ in range(VOCABULARY)]
# The 30 commonest words of a language are never searched for.
WEIGHTS = list(itertools.accumulate(1 / (rank + 30) for rank in range(VOCABULARY)))


def phrase(count):
    return " ".join(random.choices(WORDS, cum_weights=WEIGHTS, k=count))


def write_documents(folder):
    folder.mkdir()
    for number in range(DOCUMENTS):
        sections = (
            f"# {phrase(3)}\n\n" + ". ".join(phrase(15).capitalize() for _ in range(8)) + ".\n"
            for _ in range(5)
        )
        (folder / f"{number}.md").write_text("\n".join(sections))


async def measure(bot):
    library = bot.service(Library)
    for step in ("indexing", "a look for changes"):
        started = time.monotonic()
        await library.refresh()
        print(f"{step}: {time.monotonic() - started:.2f} s")
    texts = [phrase(random.randint(2, 10)) for _ in range(QUESTIONS)]
    times = []
    for text in [*texts, WORDS[0], " ".join(WORDS[:3]), " ".join(WORDS[:10])]:
        started = time.process_time()
        await ChannelDocuments(bot, Question(text, "en", manuals=library.manuals)).catalogue()
        times.append((time.process_time() - started) * 1000)
    print(f"a search: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")
    await bot.db.close(bot.now())
    return max(times)


def main():
    with tempfile.TemporaryDirectory() as work:
        write_documents(Path(work, "manual"))
        settings = Path(work, "mediabot.conf")
        settings.write_text("[documents]\nFOLDER=manual\nCHANNELS=#lab\n")
        load = partial(built_in.load_config, str(settings))
        reactor, world = real_world()
        return reactor.run(measure(app.build_bot(world, load(), load))) >= TARGET_MS


if __name__ == "__main__":
    sys.exit(main())
