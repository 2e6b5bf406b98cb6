"""The way into the console: the Host check, logging in and out, and each page's rights.

Every response is made from a fresh read. When that read fails, the response is an error.
"""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

from mediabot.config.kinds import is_loopback
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR, LANG
from mediabot.core.accounts.passwords import ATTEMPT_WINDOW_SECONDS, WRONG, same
from mediabot.core.feature import Feature
from mediabot.i18n import Language, Text
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.loop import Clock
from mediabot.services.console.html import Node
from mediabot.services.console.view import Denial, Page, View
from mediabot.store import accounts, addresses, snapshot
from mediabot.store.accounts import if_still_proven
from mediabot.store.files import DATABASE_NAME
from mediabot.store.migration import Schema
from mediabot.web import reading
from mediabot.web.console import clients, layout
from mediabot.web.console.sessions import Session, Sessions, new_token
from mediabot.web.messages import Request, Response, parse_fields, redirect
from mediabot.web.settings import CERT_FILE, HOSTS, TRUSTED_PROXIES

log = logging.getLogger(__name__)

T = TypeVar("T")

SESSION_COOKIE = "mediabot_session"
LOGIN_COOKIE = "mediabot_login"  # Ties the login form to the browser that was given it.

_ERROR = Text("Not shown")
_UNREADABLE = Text("The bot's database cannot be read at the moment. The server's log says why.")
_EXPIRED = Text(
    "This form has expired, or its cookie was refused. The console needs cookies and HTTPS."
)


class Console:
    def __init__(
        self,
        config: Config,
        clock: Clock,
        sessions: Sessions,
        features: Sequence[Feature],
        schema: Schema,
        has_dashboard: bool,
    ) -> None:
        self._config = config
        self._clock = clock
        self._sessions = sessions
        self._features = features
        self._pages = layout.all_pages(features)
        self._schema = schema
        self._has_dashboard = has_dashboard

    def answer(self, request: Request, address: str) -> Response:
        try:
            self._check_host(request)
            if address == "login":
                return self._log_in(request) if request.method == "POST" else self._ask(request)
            request.require("POST" if address == "logout" else "GET")
            session = self._sessions.find(request.cookie(SESSION_COOKIE))
            if session is None:
                return redirect("login")
            if address == "logout":
                return self._log_out(request, session)
            return self._read(partial(self._show, request, session, self._pages.get(address)))
        except Denial as denial:
            return self._error(denial.status, denial.text)
        except Unavailable as error:
            log.warning("%s", error)
            return self._error(503, _UNREADABLE)

    def _check_host(self, request: Request) -> None:
        """Refuse a name that somebody else has pointed at us, and a form from another site."""
        name = clients.host_name(request)
        if not _is_local(request) and name not in map(str.lower, self._config[HOSTS]):
            raise Denial(421, Text("The console is not served under this name: see [web] HOSTS."))
        host = request.headers["host"].lower()
        origin = request.headers.get("origin", f"https://{host}").lower()
        if request.method == "POST" and origin not in {f"https://{host}", f"http://{host}"}:
            raise Denial(
                403,
                Text(
                    "This form came from another site, or a proxy does not pass the Host header on."
                ),
            )

    def _show(
        self, request: Request, session: Session, page: Page | None, db: Connection
    ) -> Response:
        state = snapshot.take(db)
        account = next((each for each in state.accounts if each.id == session.account_id), None)
        if not (account := if_still_proven(account, session.password)):
            return redirect("login")
        now = self._clock.time()
        view = View(db, state, account, request.query, self._config, self._features, now)
        menu = layout.menu(self._pages, view, page, session.form_token, self._has_dashboard)
        try:
            if page is None:
                raise Denial(404, Text("There is no such page."))
            channel = view.channel if page.of_channel else None
            view.require(page.needs, channel)
            content: Node = [
                channel and layout.channel_tabs(self._pages, view, page),
                page.content(view),
            ]
        except Denial as denial:
            return self._error(denial.status, denial.text, menu, view.language)
        title = layout.channel_title(view) if channel else page.title
        return layout.framed(title, content, view.language, menu)

    def _ask(
        self, request: Request, name: str = "", fault: Text | None = None, status: int = 200
    ) -> Response:
        token = request.cookie(LOGIN_COOKIE)
        kept = bool(token)  # So that a form in another tab stays good.
        token = token or new_token()
        page = layout.framed("Console", layout.login_form(token, name, fault), self._config[LANG])
        page.status = status
        page.headers |= {} if kept else self._cookie(request, LOGIN_COOKIE, token)
        return page

    def _log_in(self, request: Request) -> Response:
        form = _form(request)
        name, expected = form.get("name", "").strip(), request.cookie(LOGIN_COOKIE)
        if not expected or not same(form.get("token", ""), expected):
            return self._ask(request, name, _EXPIRED, 403)
        known = {account.name.lower(): account for account in self._read(accounts.everyone)}
        client = clients.client_key(request, self._config[TRUSTED_PROXIES])
        used_before = self._read(lambda db: addresses.of_account(db, name))
        try:
            token = self._sessions.log_in(
                known.get(name.lower()), name, form.get("password", ""), client, used_before
            )
        except Refusal as refusal:
            page = self._ask(request, name, refusal.text, 429)
            page.headers["Retry-After"] = str(ATTEMPT_WINDOW_SECONDS)
            return page
        if token is None:
            log.warning("a console login from %s failed", client)
            return self._ask(request, name, WRONG, 403)
        log.info("%s logged in to the console from %s", known[name.lower()].name, client)
        self._sessions.end(request.cookie(SESSION_COOKIE))
        return redirect("./", self._cookie(request, SESSION_COOKIE, token))

    def _log_out(self, request: Request, session: Session) -> Response:
        if not same(_form(request).get("token", ""), session.form_token):
            raise Denial(403, _EXPIRED)
        self._sessions.end(request.cookie(SESSION_COOKIE))
        return redirect("login", self._cookie(request, SESSION_COOKIE, "; Max-Age=0"))

    def _cookie(self, request: Request, name: str, value: str) -> dict[str, str]:
        # With no Path, a cookie goes to the console's folder alone, under whatever prefix.
        in_clear = _is_local(request) and not self._config[CERT_FILE]
        secure = "" if in_clear else "; Secure"
        return {"Set-Cookie": f"{name}={value}; HttpOnly; SameSite=Strict{secure}"}

    def _read(self, query: Callable[[Connection], T]) -> T:
        path = os.path.join(self._config[DATA_DIR], DATABASE_NAME)
        return reading.read(path, self._schema, self._clock, query)

    def _error(
        self, status: int, text: Text, menu: Node = None, language: Language = ""
    ) -> Response:
        page = layout.framed(_ERROR, layout.alert(text), language or self._config[LANG], menu)
        page.status = status
        return page


def _is_local(request: Request) -> bool:
    return is_loopback(clients.host_name(request).strip("[]"))


def _form(request: Request) -> dict[str, str]:
    return parse_fields(request.body.decode(errors="replace"))
