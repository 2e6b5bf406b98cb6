"""`kill -9` at random moments under writes. Nothing confirmed may be lost."""

import argparse
import contextlib
import io
import tempfile
from pathlib import Path
from random import Random

from tests.support.ircd import Ircd
from tests.support.kills import Killer
from tests.support.live import BotProcess


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with (
        contextlib.redirect_stdout(io.StringIO()),  # The bot's log.
        tempfile.TemporaryDirectory() as folder,
        Ircd("ngircd", throttles=False) as ircd,
        BotProcess(Path(folder), ircd.port) as bot,
    ):
        bot.add_user("ann")
        killer = Killer(bot, ircd.port, Random(options.seed))
        killer.run(options.kills)
    print(f"{options.kills} kills; none of {killer.confirmed.total()} confirmed writes lost:")
    print(", ".join(f"{kind} {count}" for kind, count in killer.confirmed.most_common()))


if __name__ == "__main__":
    main()
