"""Answers the control socket: one line of JSON comes in on each connection, and one goes out.

A client is trusted with nothing. Each request about the console, but for a published page,
carries a session that the bot has issued. Only the bot's own Unix user or root may run a command
without one.
"""

import json
import logging
from typing import Any

from mediabot.config.schema import Setting
from mediabot.config.sections.main import COMMAND_CHAR, LANG
from mediabot.core.accounts.passwords import TOO_MANY, Origin
from mediabot.core.bot import Bot
from mediabot.i18n import Text, render
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.ports import OWN_USER, Stream
from mediabot.runtime.tasks import Future, within
from mediabot.services.console import public
from mediabot.services.console.calls import SocketCall, one_line
from mediabot.services.console.reply import Reply
from mediabot.services.console.requests import PageRequest, Requests
from mediabot.services.console.sessions import Sessions
from mediabot.store.accounts import Account, Level

log = logging.getLogger("mediabot.console")

CLIENTS_MAX = 200  # Connections from one Unix user. More are closed at once.
REQUEST_MAX_BYTES = 1 << 16  # A longer request is refused.
TRANSFER_SECONDS = 10  # For a request to arrive, and again for its reply to be taken.
ADDRESS_MAX_CHARS = 64

_OFF = Text("The bot's console is off. Set [web] CONSOLE=1, and reload the bot.")
_UNREADABLE = Text("The bot's database cannot be read at the moment. The bot's log says why.")
_MALFORMED = Text("The bot did not understand this request. Restart it and the web process.")


class _MalformedError(Exception):
    pass


class Server:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._sessions = Sessions(bot)
        self._requests = Requests(bot, self._sessions)
        self._clients: list[str] = []

    async def serve(self, stream: Stream, console_switch: Setting[bool]) -> None:
        if self._clients.count(stream.peer) >= CLIENTS_MAX:
            return
        line: Future[bytes] = Future()
        closed: Future[None] = Future()
        received = bytearray()

        def hear(data: bytes) -> None:
            received.extend(b"" if line.done else data)
            if len(received) > REQUEST_MAX_BYTES:
                line.succeed(b"")
            elif b"\n" in data:
                line.succeed(bytes(received))

        def hang_up(_: str) -> None:
            line.fail(Unavailable("closed"))
            closed.succeed(None)

        self._clients.append(stream.peer)
        try:
            stream.start(hear, hang_up)
            request = await within(self._bot.loop, TRANSFER_SECONDS, line)
            reply = await self._answer(request, stream.peer, self._bot.config[console_switch])
            stream.write(json.dumps(reply._asdict()).encode() + b"\n")
            await within(self._bot.loop, TRANSFER_SECONDS, closed)
        except Unavailable as error:
            log.debug("a client of the control socket was dropped: %s", error)
        finally:
            self._clients.remove(stream.peer)

    async def _answer(self, line: bytes, peer: str, has_console: bool) -> Reply:
        try:
            request = _decode(line)
            if request.get("do") == "run":
                return await self._run(request, peer)
            if not has_console:
                return self._refusal(503, _OFF)
            return await self._answer_console(request)
        except _MalformedError:
            return self._refusal(400, _MALFORMED)
        except Refusal as refusal:
            return self._refusal(429 if refusal.text == TOO_MANY else 403, refusal.text)
        except Unavailable as error:
            log.warning("%s", error)
            return self._refusal(503, _UNREADABLE)

    async def _answer_console(self, request: dict[str, Any]) -> Reply:
        action, token = _text(request, "do"), _text(request, "session")
        if action == "login":
            name, client = _text(request, "name"), _text(request, "client")
            return await self._log_in(name, _text(request, "password"), client, token)
        if action == "public":
            client = _text(request, "client")[:ADDRESS_MAX_CHARS]
            address, query = _text(request, "address"), _texts(request, "query")
            return await public.show(self._bot, address, query, client)
        if action == "ping":
            return Reply(200)
        if action == "logout":
            self._sessions.end(token)
            return Reply(200)
        page = PageRequest(
            token,
            _text(request, "address"),
            _texts(request, "query"),
            _text(request, "logout_token"),
            bool(request.get("has_dashboard")),
        )
        if action == "page":
            return await self._requests.show(page)
        if action == "form":
            return await self._requests.submit(page, _texts(request, "fields"))
        raise _MalformedError

    async def _log_in(self, name: str, password: str, client: str, replaced: str) -> Reply:
        if len(client) > ADDRESS_MAX_CHARS or not client.isprintable():
            raise _MalformedError
        account = await self._bot.logins.authenticate(name, password, Origin("console", client))
        log.info("%s logged in to the console from %s", account.name, client)
        call = self._call(account, "")
        self._bot.dispatcher.audit(call, "console", client)
        return Reply(200, session=self._sessions.begin(account, replaced))

    async def _run(self, request: dict[str, Any], peer: str) -> Reply:
        """Whoever owns the data could give themselves any account, so no password is asked."""
        if peer != OWN_USER:
            log.warning("%s may not run commands through the control socket", peer)
            raise Refusal("Only the bot's own Unix user, or root, may run a command here.")
        bot = self._bot
        await bot.directory.refresh()
        call = self._call(self._account(_text(request, "account")), _text(request, "network"))
        line = one_line(_text(request, "line")).removeprefix(bot.config[COMMAND_CHAR])
        command, rest = bot.commands.find(line)
        if command is None:
            # The dispatcher answers with a hint for the unknown command.
            bot.dispatcher.run(call, line)
            return Reply(404, "\n".join(call.answers))
        log.info("ctl runs %s as %s", command.name, call.nick)
        done = await call.run(command, rest)
        return Reply(200 if done else 422, "\n".join(call.answers))

    def _account(self, name: str) -> Account:
        """With no name, it is the oldest Owner."""
        directory = self._bot.directory
        if account := directory.account_named(name):
            return account
        if name:
            raise Refusal("There is no account called {name}.", name=name)
        if owners := [each for each in directory.accounts.values() if each.level is Level.OWNER]:
            return min(owners, key=lambda each: each.id)
        raise Refusal("There is no Owner yet. Add one with: mediabot user add NAME --level Owner")

    def _call(self, account: Account, network_name: str) -> SocketCall:
        networks = self._bot.networks
        if network_name and network_name not in networks:
            raise Refusal("The networks are: {names}", names=", ".join(networks))
        return SocketCall(networks[network_name or next(iter(networks))], account)

    def _refusal(self, status: int, text: Text) -> Reply:
        return Reply(status, render(text, self._bot.config[LANG]))


def _decode(line: bytes) -> dict[str, Any]:
    try:
        request = json.loads(line)
        # Raises on a lone surrogate, which JSON allows.
        json.dumps(request, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise _MalformedError from error
    if not isinstance(request, dict):
        raise _MalformedError
    return request


def _text(request: dict[str, Any], name: str) -> str:
    value = request.get(name, "")
    if not isinstance(value, str):
        raise _MalformedError
    return value


def _texts(request: dict[str, Any], name: str) -> dict[str, str]:
    values = request.get(name, {})
    if not isinstance(values, dict):
        raise _MalformedError
    return {key: _text(values, key) for key in values}
