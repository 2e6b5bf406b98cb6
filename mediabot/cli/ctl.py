"""`mediabot ctl`: runs one command in the running bot, as if it were sent in private."""

import argparse
import sys

from mediabot.cli import EXIT_FAILED
from mediabot.cli.owner import load_as_owner
from mediabot.runtime.errors import Unavailable
from mediabot.services.control import socket_path
from mediabot.web.control import ask

EXIT_BOT_DOWN = 69  # EX_UNAVAILABLE, so that a script can tell this from a refusal.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--as", dest="account", default="", metavar="ACCOUNT", help="default: the oldest Owner"
    )
    parser.add_argument("--network", default="", metavar="NAME", help="default: the first")
    parser.add_argument(
        "words", nargs="+", metavar="COMMAND", help="as on IRC; quote it if it has # or -"
    )


def run(options: argparse.Namespace) -> int:
    request = {
        "do": "run",
        "line": " ".join(options.words),
        "account": options.account,
        "network": options.network,
    }
    try:
        reply = ask(socket_path(load_as_owner(options.conf)), request)
    except Unavailable as error:
        print(f"mediabot: {error}", file=sys.stderr)
        return EXIT_BOT_DOWN
    done = reply.status == 200
    if reply.text:
        print(reply.text, file=sys.stdout if done else sys.stderr)
    return 0 if done else EXIT_FAILED
