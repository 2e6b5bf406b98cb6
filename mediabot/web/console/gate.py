"""The way into the console: the Host check, cookies, and the login form.

This process decides nothing about accounts or rights. It passes each request on to the bot.
"""

import contextlib
import logging
import re
import secrets
from collections.abc import Mapping
from urllib.parse import urlencode

from mediabot.config.kinds import is_loopback
from mediabot.config.schema import Config
from mediabot.config.sections.main import LANG
from mediabot.core.accounts.passwords import ATTEMPT_WINDOW_SECONDS, same
from mediabot.i18n import Language, Text
from mediabot.runtime.errors import Unavailable
from mediabot.services.console import layout
from mediabot.services.console.html import Node, Written, tag
from mediabot.services.console.reply import Reply
from mediabot.services.console.view import Denial
from mediabot.services.console.widgets import ACCOUNT, panel
from mediabot.services.control import socket_path
from mediabot.web.console import clients
from mediabot.web.control import Ask
from mediabot.web.document import ASSETS, document
from mediabot.web.messages import Request, Response, parse_fields, redirect
from mediabot.web.settings import CERT_FILE, HOSTS, TRUSTED_PROXIES

log = logging.getLogger(__name__)

SESSION_COOKIE = "mediabot_session"
BROWSER_COOKIE = "mediabot_login"  # Ties the forms that log in and out to one browser.

_STYLES = ["console.css", "reading.css"]
_POLICY = "form-action 'self'; frame-ancestors 'none'"
_PAGE_ADDRESS = re.compile(r"[\w-]*(\?[\w%&=+.~-]*)?", re.ASCII)
_NOT_SENT = Text("Your login had ended, so nothing was changed.")
_EXPIRED = Text(
    "This form has expired, or its cookie was refused. The console needs cookies and HTTPS."
)


class Console:
    def __init__(self, config: Config, ask: Ask, has_dashboard: bool) -> None:
        self._config = config
        self._ask_at = ask
        self._has_dashboard = has_dashboard

    def answer(self, request: Request, address: str) -> Response:
        known = request.cookie(BROWSER_COOKIE)  # Reused, so that a form in another tab still works.
        browser = known or secrets.token_urlsafe(32)
        try:
            self._check_host(request)
            response = self._route(request, address, browser)
        except Denial as denial:
            return self._message(denial.status, layout.NOT_SHOWN, denial.text)
        except Unavailable as error:
            return self._bot_is_down(error)
        if not known and response.body:
            response.headers |= self._cookie(request, BROWSER_COOKIE, browser)
        return response

    def _route(self, request: Request, address: str, browser: str) -> Response:
        if address == "logout":
            return self._log_out(request, browser)
        if address == "login" and request.method == "POST":
            return self._log_in(request, browser)
        if address == "login":
            self._ask(request, "ping")  # If the bot is down, say so before a password is typed.
            return self._login_form(request.query.get("next", ""), browser)
        if address.partition("-")[0] == "public":
            request.require("GET")
            client = clients.client_key(request, self._config[TRUSTED_PROXIES])
            asked = {"address": address, "query": request.query, "client": client}
            return self._relay(self._ask(request, "public", **asked))
        reply = self._ask(
            request,
            "form" if request.method == "POST" else "page",
            address=address,
            query=request.query,
            fields=_form(request),
            logout_token=browser,
            has_dashboard=self._has_dashboard,
        )
        here = f"{address}?{urlencode(request.query)}".removesuffix("?")
        if reply.status == 303:
            return redirect(_inside(here))
        if reply.status == 401 and request.method == "POST":
            return self._login_form(here, browser, reply.text or _NOT_SENT, 403)
        if reply.status == 401:
            return redirect(_login_address(here))
        return self._relay(reply)

    def _relay(self, reply: Reply) -> Response:
        if not reply.body:
            return self._message(reply.status, layout.NOT_SHOWN, reply.text)
        return _page(Written(reply.title), Written(reply.body), reply.language, reply.status)

    def _ask(self, request: Request, action: str, **values: object) -> Reply:
        asked = {"do": action, "session": request.cookie(SESSION_COOKIE), **values}
        return self._ask_at(socket_path(self._config), asked)

    def _check_host(self, request: Request) -> None:
        """Refuse an unlisted host name, against DNS rebinding, and a form from another site."""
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

    def _log_in(self, request: Request, browser: str) -> Response:
        form, wanted = _form(request), request.query.get("next", "")
        name = form.get("name", "").strip()
        if not same(form.get("token", ""), browser):
            return self._login_form(wanted, browser, _EXPIRED, 403, name)
        client = clients.client_key(request, self._config[TRUSTED_PROXIES])
        password = form.get("password", "")
        reply = self._ask(request, "login", name=name, password=password, client=client)
        if reply.session:
            return redirect(_inside(wanted), self._cookie(request, SESSION_COOKIE, reply.session))
        page = self._login_form(wanted, browser, reply.text, reply.status, name)
        if reply.status == 429:
            page.headers["Retry-After"] = str(ATTEMPT_WINDOW_SECONDS)
        return page

    def _log_out(self, request: Request, browser: str) -> Response:
        request.require("POST")
        if not same(_form(request).get("token", ""), browser):
            raise Denial(403, _EXPIRED)
        with contextlib.suppress(Unavailable):  # The browser forgets its session all the same.
            self._ask(request, "logout")
        return redirect("login", self._cookie(request, SESSION_COOKIE, "; Max-Age=0"))

    def _cookie(self, request: Request, name: str, value: str) -> dict[str, str]:
        # With no Path, the browser limits the cookie to the console's folder, whatever prefix a
        # proxy adds. SameSite=Lax lets links from other sites work, which is safe because no GET
        # changes anything.
        in_clear = _is_local(request) and not self._config[CERT_FILE]
        secure = "" if in_clear else "; Secure"
        return {"Set-Cookie": f"{name}={value}; HttpOnly; SameSite=Lax{secure}"}

    def _login_form(
        self, wanted: str, browser: str, notice: Text | str = "", status: int = 200, name: str = ""
    ) -> Response:
        account = tag(
            "input",
            name="name",
            value=name,
            autocomplete="username",
            autocapitalize="none",
            required=True,
            autofocus=True,
        )
        password = tag(
            "input",
            type="password",
            name="password",
            autocomplete="current-password",
            required=True,
        )
        form = tag(
            "form",
            tag("input", type="hidden", name="token", value=browser),
            tag("p", notice, role="alert", class_="warn") if notice else None,
            tag("label", ACCOUNT, account),
            tag("label", Text("Password"), password),
            tag("button", Text("Log in")),
            method="post",
            action=_login_address(wanted),
            id="login",
        )
        body = layout.frame("Console", panel(None, form))
        return _page("Console", body, self._config[LANG], status)

    def _bot_is_down(self, error: Unavailable) -> Response:
        if error.reason == "down":
            why = Text("The bot is not running. The console will be back when it is.")
        else:
            log.warning("%s", error)
            why = Text("The bot does not answer. The web process's log says why.")
        link = tag("p", tag("a", Text("Statistics"), href="../")) if self._has_dashboard else None
        return self._message(503, Text("The bot is down"), why, link)

    def _message(self, status: int, title: Text, text: Text | str, more: Node = None) -> Response:
        body = layout.frame(title, [layout.alert(text), more])
        return _page(title, body, self._config[LANG], status)


def _page(title: Node, body: Node, language: Language, status: int) -> Response:
    head = [tag("link", rel="stylesheet", href=f"../{ASSETS}/{name}") for name in _STYLES]
    page = document(
        [title, " · Mediabot"], head, body, language, assets=f"../{ASSETS}", policy=_POLICY
    )
    page.status = status
    return page


def _inside(address: str) -> str:
    """Return a redirect's target: a page of the console, never another site."""
    return f"./{address}" if _PAGE_ADDRESS.fullmatch(address) else "./"


def _login_address(wanted: str) -> str:
    return f"login?{urlencode({'next': wanted})}" if wanted else "login"


def _is_local(request: Request) -> bool:
    return is_loopback(clients.host_name(request).strip("[]"))


def _form(request: Request) -> Mapping[str, str]:
    return parse_fields(request.body.decode(errors="replace"))
