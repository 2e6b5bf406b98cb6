"""`python3 -m mediabot.i18n`: lists the translations that are missing, stale or faulty."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mediabot.i18n import codes, upkeep


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "python3 -m mediabot.i18n",
        description="List the translations that are missing, stale or faulty.",
    )
    parser.add_argument(
        "plugins", nargs="*", type=Path, metavar="PLUGIN", help="check these, not the bot itself"
    )
    parser.add_argument(
        "--write",
        action="store_true",
        help="first sort the files, drop stale entries and add empty ones for missing messages",
    )
    options = parser.parse_args(arguments)
    shipped = Path(codes.PACKAGE).parent.glob(f"plugins/*/{codes.FOLDER}")
    paths = options.plugins or sorted(each.parent for each in shipped)
    try:
        built_in, plugins = upkeep.built_in_homes(), list(map(upkeep.plugin_home, paths))
        if options.write:
            upkeep.write(plugins if options.plugins else built_in + plugins)
        faults = list(upkeep.check(built_in + plugins))
    except (OSError, SyntaxError) as error:
        faults = [str(error)]
    for fault in faults:
        print(fault.removeprefix(os.getcwd() + os.sep))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
