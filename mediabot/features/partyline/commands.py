"""The commands that make sense only on the partyline, where everybody is a Master or more."""

import contextlib
import logging

from mediabot.plugin import (
    OWNER,
    Call,
    Choice,
    Feature,
    Refusal,
    Rest,
    Text,
    Unavailable,
    Word,
    any_done,
    describe,
    shorten,
    span,
    within,
)

from .session import PartyCall

QUIT_WAIT_SECONDS = 30  # For the answers to earlier commands.

_LEVELS = {
    "off": None,
    "error": logging.ERROR,
    "warning": logging.WARNING,
    "info": logging.INFO,
    "debug": logging.DEBUG,
}
_NUMBERED_LEVELS = dict(zip("012345", ["error", "warning", "info", *["debug"] * 3], strict=True))

feature = Feature("partyline", Text("the operators' console"))


def _pass_on(call: PartyCall, line: str) -> None:
    call.bot.dispatcher.run(call, line)


@feature.command(
    "help",
    Text("List these commands, or explain any."),
    args=[Rest("command", optional=True)],
    aliases=["aide"],
)
def help_(call: PartyCall, subject: str | None) -> None:
    own = call.session.party.commands
    if subject is None:
        call.page([describe(command, ".", call.language)[0] for command in own])
        call.notice(
            Text(
                "All the bot's commands work too, such as .status, .rehash, .plugins and "
                ".scriptdryrun; .commands lists them. A line with no dot is chat."
            )
        )
    elif command := own.find(subject.removeprefix("."))[0]:
        call.page(describe(command, ".", call.language))
    else:
        _pass_on(call, f"help {subject}")


@feature.command("whom", Text("Show who is connected."))
def whom(call: PartyCall) -> None:
    for session in call.session.party.operators:
        level = session.account.level.label if session.account else ""
        who, peer = f"{session.name} ({level})", session.terminal.peer
        stay = span(call.bot.loop.clock.monotonic() - session.since)
        call.notice(
            Text("{name} from {address}, for {duration}", name=who, address=peer, duration=stay)
        )


def _a_level(call: Call, word: str) -> str:
    return Choice(*_LEVELS).convert(call, _NUMBERED_LEVELS.get(word, word))


@feature.command(
    "console",
    Text("Show the live log, or stop showing it."),
    example="console warning",
    args=[Word("|".join(_LEVELS), _a_level, optional=True)],
)
def console(call: PartyCall, level: str | None) -> None:
    session = call.session
    level = level or ("info" if session.log_level is None else "off")
    session.log_level = _LEVELS[level]
    session.party.console.follow_readers()
    call.notice(Text("Console: {level}.", level=level))
    if session.log_level and not logging.getLogger("mediabot").isEnabledFor(session.log_level):
        call.notice(Text("LOG_LEVEL keeps some of that back."))


@feature.command("timers", Text("List what is scheduled."))
def timers(call: PartyCall) -> None:
    bot, every = call.bot, call.render(Text("every", context="before a duration"))
    for name, each in bot.features.items():
        pending = bot.loop.timers_of(bot.scope(name))
        if pending:
            count, soonest = len(pending), span(pending[0][0] + 0.5)
            jobs = "".join(
                f"; {getattr(job, '__name__', 'job')} {every} {call.render(span(seconds))}"
                for seconds, job in each.jobs
            )
            call.notice(
                Text(
                    "{name}: pending {count}, next in {duration}{jobs}",
                    name=name,
                    count=count,
                    duration=soonest,
                    jobs=jobs,
                )
            )
    if "scripts" in bot.features:
        _pass_on(call, "scriptdryrun timers")


@feature.command(
    "network",
    Text("Choose the network that commands are about."),
    args=[Word("name", optional=True)],
)
def network(call: PartyCall, name: str | None) -> None:
    names = ", ".join(call.bot.networks)
    if name and name.lower() not in call.bot.networks:
        raise Refusal("The networks are: {names}.", names=names)
    chosen = call.session.network_name = name.lower() if name else call.network.name
    call.notice(Text("Network: {chosen} (of {names}).", chosen=chosen, names=names))


@feature.command("history", Text("Show your last commands."))
def history(call: PartyCall) -> None:
    call.page([f".{line}" for line in call.session.history])


@feature.command("ping", Text("Check that the bot answers."))
def ping(call: PartyCall) -> None:
    call.notice("pong")


@feature.command(
    "boot",
    Text("Disconnect an operator."),
    example="boot ben",
    args=[Word("user")],
    needs=OWNER,
)
def boot(call: PartyCall, name: str) -> None:
    sessions = [each for each in call.session.party.operators if each.name.lower() == name.lower()]
    if not sessions:
        name = shorten(name, 40)
        raise Refusal("{name} is not connected.", name=name)
    for session in sessions:
        session.end(Text("{nick} disconnected you.", nick=call.nick))


@feature.command("quit", Text("Leave."), aliases=["exit"])
async def quit_(call: PartyCall) -> None:
    async def earlier_answers() -> None:
        for task in list(call.session.tasks):
            await any_done([task])

    with contextlib.suppress(Unavailable):
        await within(call.bot.loop, QUIT_WAIT_SECONDS, earlier_answers())
    call.session.end(Text("Goodbye."))
