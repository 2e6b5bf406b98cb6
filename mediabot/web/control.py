"""The client of the bot's control socket, for the console and `mediabot ctl`."""

import json
import os
import socket
from collections.abc import Callable, Mapping

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.paths import short_path
from mediabot.services.console.reply import Reply

ANSWER_SECONDS = 30

Ask = Callable[[str, Mapping[str, object]], Reply]


def ask(path: str, request: Mapping[str, object]) -> Reply:
    """Fail with `Unavailable`, whose reason is `down` if no bot listens."""
    try:
        with socket.socket(socket.AF_UNIX) as link, short_path(path) as address:
            link.settimeout(ANSWER_SECONDS)
            link.connect(address)
            link.sendall(json.dumps(request).encode() + b"\n")
            with link.makefile("rb") as incoming:
                return Reply(**json.loads(incoming.readline()))
    except (FileNotFoundError, ConnectionRefusedError) as error:
        raise Unavailable("down", f"no bot is running on {os.path.dirname(path)}") from error
    except OSError as error:
        detail = f"the bot does not answer on {path}: {error.strerror or error}"
        raise Unavailable("transport", detail) from error
    except (ValueError, TypeError) as error:
        raise Unavailable("transport", f"the bot gave no whole answer on {path}") from error
