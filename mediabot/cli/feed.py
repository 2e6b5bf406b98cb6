"""`mediabot feed`: the same fetch, limits and parser as `rss`, with nothing stored."""

import argparse
import json

from mediabot.adapters.system import real_world
from mediabot.cli import load_or_defaults
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import World
from mediabot.services.markup import fetch
from mediabot.services.markup.runner import Contents, parse_feed

_ADVICE = {
    "private_address": "; list it in [fetch] ALLOW_HOSTS",
    "wrong_encoding": "; name the right one, as in --encoding latin-1",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE_OR_URL")
    parser.add_argument(
        "--encoding", default="", help="for a feed that declares none, or a wrong one"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    reactor, world = real_world()
    try:
        contents = reactor.run(_read(world, options))
    except Unavailable as error:
        advice = _ADVICE.get(error.reason, "")
        raise Unavailable(error.reason, f"cannot read the feed: {error}{advice}") from error
    if options.json:
        items = [{"id": item.id, "title": item.title, "link": item.link} for item in contents.items]
        print(json.dumps({"title": contents.title, "items": items}))
    else:
        print(contents.title or "(no title)")
        for item in contents.items:
            print(f"- {item.title} {item.link}".rstrip())
    return 0


async def _read(world: World, options: argparse.Namespace) -> Contents:
    if "://" in options.source:
        config = load_or_defaults(options.conf)
        return (await fetch.find_feed(world, config, options.source, options.encoding))[1]
    try:
        with open(options.source, "rb") as file:
            body = file.read(fetch.FEED_MAX_BYTES + 1)
    except OSError as error:
        raise Unavailable("no_file", f"{options.source}: {error.strerror}") from error
    if len(body) > fetch.FEED_MAX_BYTES:
        raise Unavailable("too_large", f"it is over {fetch.FEED_MAX_BYTES} bytes")
    return await parse_feed(world.processes, body, encoding=options.encoding)
