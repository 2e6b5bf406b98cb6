"""Times backup, doctor and restore on a large log, and the bot's replies meanwhile.

`python -m tests.bench.backup [LINES]`
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from mediabot import built_in
from mediabot.store import log
from mediabot.store.schema import open_database, transaction
from tests.bench.timing import report, subcommand, timed
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client

BATCH = 10_000


def fill(path, lines):
    chance, now = random.Random(1), int(time.time())
    words = [f"w{number:x}" for number in range(20_000)]
    db = open_database(str(path), built_in.schema())
    for _ in range(lines // BATCH):
        texts = (" ".join(chance.choices(words, k=12)) for _ in range(BATCH))
        with transaction(db):
            log.append(db, [(1, now, 0, "ann", "ann!a@example.org", "", 0, x) for x in texts], [])
    db.close()


def main():
    lines, waits = int(sys.argv[1]) if sys.argv[1:] else 1_000_000, []
    with tempfile.TemporaryDirectory() as folder, Ircd("ngircd") as server:
        bot = BotProcess(Path(folder), server.port)
        fill(bot.data / "mediabot.db", lines)
        print(f"{lines} lines, {(bot.data / 'mediabot.db').stat().st_size >> 20} MiB")
        with Client(server.port, "ann") as ann, bot.start():

            def ask():
                time.sleep(0.5)  # The server holds back a client that talks faster.
                waits.append(timed(ann.ask, "!echo hello"))

            ann.expect(":mediabot.* JOIN")
            time.sleep(3)
            backup = subcommand(bot.conf, "backup", meanwhile=ask)
            report("replies meanwhile", waits)
            subcommand(bot.conf, "doctor")
            bot.stop()
            subcommand(bot.conf, "restore", backup)


if __name__ == "__main__":
    main()
