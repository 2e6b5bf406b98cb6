"""Times backup, doctor and restore on a large log, and the bot's replies meanwhile.

`python -m tests.bench.backup [LINES]`
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mediabot.store import log
from mediabot.store.schema import open_database, transaction
from tests.support.ircd import Ircd
from tests.support.live import ENVIRONMENT, MEDIABOT, BotProcess, Client

BATCH = 10_000


def fill(path, lines):
    chance, now = random.Random(1), int(time.time())
    words = [f"w{number:x}" for number in range(20_000)]
    db = open_database(str(path))
    for _ in range(lines // BATCH):
        texts = (" ".join(chance.choices(words, k=12)) for _ in range(BATCH))
        with transaction(db):
            log.append(db, [(1, now, 0, "ann", "ann!a@example.org", "", 0, x) for x in texts], [])
    db.close()


def timed(bot, *words, meanwhile=lambda: time.sleep(0.01)):
    began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [*MEDIABOT, *words, "--conf", bot.conf]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            meanwhile()
        output = process.stdout.read()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{words[0]}: {time.monotonic() - began:.2f} s, CPU {cpu:.2f} s")
    return output.strip()


def main():
    lines, waits = int(sys.argv[1]) if sys.argv[1:] else 1_000_000, []
    with tempfile.TemporaryDirectory() as folder, Ircd("ngircd") as server:
        bot = BotProcess(Path(folder), server.port)
        fill(bot.data / "mediabot.db", lines)
        print(f"{lines} lines, {(bot.data / 'mediabot.db').stat().st_size >> 20} MiB")
        with Client(server.port, "ann") as ann, bot.start():

            def ask():
                time.sleep(0.5)  # The server holds back a client that talks faster.
                began = time.monotonic()
                ann.ask("!echo hello")
                waits.append(time.monotonic() - began)

            ann.expect(":mediabot.* JOIN")
            time.sleep(3)
            backup = timed(bot, "backup", meanwhile=ask)
            print(f"slowest of {len(waits)} replies meanwhile: {max(waits) * 1000:.0f} ms")
            timed(bot, "doctor")
            bot.stop()
            timed(bot, "restore", backup)


if __name__ == "__main__":
    main()
