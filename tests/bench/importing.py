"""Imports a dump with a long log: `python -m tests.bench.importing [LINES]`.

The default of 5 million lines needs about 4 GB of free space for temporary files.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import perl_dumps
from tests.support.live import ENVIRONMENT, MEDIABOT


def main(lines):
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "dump.sql")
        with dump.open("w", encoding="utf-8") as file:
            file.writelines(perl_dumps.pieces(CHANNEL_LOG=perl_dumps.long_log(lines)))
        Path(folder, "mediabot.conf").write_text("[main]\nLOG_DAYS=0\n")
        started = time.monotonic()
        command = [*MEDIABOT, "import", "perl", dump.name, "--zone", "Europe/Paris"]
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        sizes = (os.path.getsize(each) >> 20 for each in (dump, Path(folder, "var/mediabot.db")))
        print("{} MiB of dump became {} MiB of database".format(*sizes))
        print(
            f"{lines:,} lines: {time.monotonic() - started:.0f} s by the clock, "
            f"{used.ru_utime + used.ru_stime:.0f} s of CPU, at most {used.ru_maxrss >> 10} MiB"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000)
