"""Serves a logged-in account's requests: a page to show, or a form to carry out.

A page is read and written in a thread, from one transaction, so the loop never waits for it.
"""

import logging
from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple, cast

from mediabot.config.sections.main import NICKFLOOD_MAX_COMMANDS, NICKFLOOD_WINDOW
from mediabot.core.accounts.passwords import same
from mediabot.core.bot import Bot
from mediabot.core.commands.dispatch import BUG
from mediabot.core.commands.registry import Command, Where
from mediabot.core.feature import Feature
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.services.console import forms, layout
from mediabot.services.console.calls import SocketCall, one_line
from mediabot.services.console.html import Node, to_html
from mediabot.services.console.reply import Reply
from mediabot.services.console.sessions import Session, Sessions
from mediabot.services.console.view import Denial, Form, Outcome, Page, View
from mediabot.store import snapshot
from mediabot.store.accounts import if_still_proven
from mediabot.store.schema import time_limit

log = logging.getLogger("mediabot.console")

READ_SECONDS = 5  # A page that takes longer is given up.

_LOG_IN = Reply(401)
_NO_PAGE = Text("There is no such page.")


class PageRequest(NamedTuple):
    session: str
    address: str
    query: Mapping[str, str]
    logout_token: str
    has_dashboard: bool


class Requests:
    def __init__(self, bot: Bot, sessions: Sessions) -> None:
        self._bot = bot
        self._sessions = sessions
        self._features: list[Feature] = []
        self._pages: dict[str, Page] = {}

    async def show(self, request: PageRequest) -> Reply:
        if not (session := await self._session(request)):
            return _LOG_IN
        outcome, session.outcome = session.outcome, None
        return await self._render(request, session, outcome=outcome)

    async def submit(self, request: PageRequest, fields: Mapping[str, str]) -> Reply:
        if not (session := await self._session(request)):
            return _LOG_IN
        try:
            if not same(fields.get("token", ""), session.form_token):
                raise Denial(403, Text("This form has expired. Load its page again."))
            view = self._view(request, session)
            page = _allowed(self._pages.get(request.address), view)
            form = next((each for each in page.forms if each.name == fields.get("form")), None)
            if form is None or (command := self._command(form)) is None:
                raise Denial(404, Text("There is no such form."))
            call = self._call(page, view)
        except Denial as denial:
            return await self._render(request, session, partial(_deny, denial))
        try:
            values = forms.values_of(form, fields)
            if form.question and not fields.get("confirmed"):
                ask = partial(forms.confirmation, form, values)
                return await self._render(request, session, ask)
            most, seconds = view.config[NICKFLOOD_MAX_COMMANDS], view.config[NICKFLOOD_WINDOW]
            self._bot.limits.require(("forms", call.caller_key), most, seconds)
            done = await _carry_out(call, command, [each.format_map(values) for each in form.words])
        except Refusal as refusal:
            done, call.answers = False, [call.render_private(refusal.text)]
        # The command ended the session, as a change of password does.
        if not self._sessions.find(request.session):
            return _LOG_IN._replace(text=" ".join(call.answers))
        typed = {} if done else forms.worth_keeping(form, fields)
        session.outcome = Outcome(done, call.answers, form.name, typed)
        return Reply(303)

    async def _session(self, request: PageRequest) -> Session | None:
        bot = self._bot
        if not self._sessions.find(request.session):
            return None
        if (features := list(bot.features.values())) != self._features:
            self._pages = await bot.db.browse(lambda _: layout.all_pages(features))
            self._features = features
        await bot.directory.refresh()
        return self._sessions.find(request.session)

    def _view(self, request: PageRequest, session: Session) -> View:
        """Return a view of what is in memory. The thread that reads the page adds the database."""
        bot = self._bot
        return View(
            cast(Connection, None),
            bot.directory.snapshot,
            bot.directory.accounts[session.proven.id],
            request.query,
            bot.config,
            self._features,
            bot.now(),
            form_token=session.form_token,
        )

    def _command(self, form: Form) -> Command | None:
        command = self._bot.commands.named(form.command)
        return command if command and len(form.words) <= len(command.args) else None

    def _call(self, page: Page, view: View) -> SocketCall:
        """The channel comes from the page's address alone."""
        room = self._bot.room(view.channel.id) if page.of_channel else None
        if page.of_channel and room is None:
            raise Denial(404, Text("This channel's network is not in the bot's settings."))
        network = room.network if room else next(iter(self._bot.networks.values()))
        call = SocketCall(network, view.account)
        call.subject = room
        return call

    def _usable_forms(self, page: Page, view: View) -> set[str]:
        try:
            call = self._call(page, view)
        except Denial:
            return set()
        commands = {form.name: self._command(form) for form in page.forms}
        return {name for name, command in commands.items() if command and call.may_use(command)}

    async def _render(
        self,
        request: PageRequest,
        session: Session,
        instead: Callable[[View], Node] | None = None,
        outcome: Outcome | None = None,
    ) -> Reply:
        bot, pages = self._bot, self._pages
        view, page = self._view(request, session), pages.get(request.address)
        try:
            page = _allowed(page, view)
            if instead:
                page = page._replace(content=instead)
            elif page.live:
                shown = [view.channel] if page.of_channel else view.channels
                live = page.live(bot, shown)
                view = view._replace(live=await live if isinstance(live, Coroutine) else live)
            view = view._replace(usable_forms=self._usable_forms(page, view), outcome=outcome)
        except Denial as denial:  # The denial holds even if the thread would find newer rights.
            page = page and page._replace(content=partial(_deny, denial))

        def read(db: Connection) -> Reply:
            state = snapshot.take_if_changed(db, view.snapshot.revision) or view.snapshot
            account = view.account
            if state is not view.snapshot:
                found = next((each for each in state.accounts if each.id == account.id), None)
                if not (proven := if_still_proven(found, account.password)):
                    return _LOG_IN
                account = proven
            current = view._replace(db=db, snapshot=state, account=account)
            with time_limit(db, bot.loop.clock.monotonic, READ_SECONDS):
                return _write_page(request, pages, page, current)

        try:
            return await bot.db.browse(read)
        except Unavailable:
            raise
        except Exception:
            log.exception("bug in the console's page %.40r", request.address)
            return Reply(500, BUG.translate(view.language))


async def _carry_out(call: SocketCall, command: Command, words: list[str]) -> bool:
    """Run a form's command, with each value bound to its own argument.

    So a value cannot spill into another argument, or be read as the channel.
    """
    if command.where in {Where.ANYWHERE, Where.PRIVATE}:
        call.subject = None
    channel = call.subject.name if call.subject else ""
    one_line(" ".join(words))
    words = [channel, *words] if command.where is Where.NAMED else words
    words += [""] * (len(command.args) - len(words))
    arguments = [each.holding(word) for each, word in zip(command.args, words, strict=True)]
    return await call.run(command._replace(args=arguments), channel)


def _allowed(page: Page | None, view: View) -> Page:
    if page is None:
        raise Denial(404, _NO_PAGE)
    view.require(page.needs, view.channel if page.of_channel else None)
    return page


def _deny(denial: Denial, _: View) -> Node:
    raise denial


def _write_page(
    request: PageRequest, pages: Mapping[str, Page], page: Page | None, view: View
) -> Reply:
    menu = layout.menu(pages, view, page, request.logout_token, request.has_dashboard)
    title: Text | str
    content: Node
    try:
        page, status = _allowed(page, view), 200
        tabs = layout.channel_tabs(pages, view, page) if page.of_channel else None
        title = layout.channel_title(view) if page.of_channel else page.title
        content = [tabs, forms.outcome(view), layout.published_note(page, view), page.content(view)]
    except Denial as denial:
        status, title = denial.status, layout.NOT_SHOWN
        content = [forms.outcome(view), layout.alert(denial.text)]
    body = to_html(layout.frame(title, content, menu), view.language)
    return Reply(status, "", to_html(title, view.language), body, view.language)
