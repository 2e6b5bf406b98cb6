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

feature = Feature("partyline", Text("the operators' console", "la console des opérateurs"))


def _pass_on(call: PartyCall, line: str) -> None:
    call.bot.dispatcher.run(call, line)


@feature.command(
    "help",
    Text("List these commands, or explain any.", "Lister ces commandes, ou en expliquer une."),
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
                ".scriptdryrun; .commands lists them. A line with no dot is chat.",
                "Toutes les commandes du bot marchent aussi, comme .status, .rehash, .plugins et "
                ".scriptdryrun ; .commands les liste. Une ligne sans point va aux autres.",
            )
        )
    elif command := own.find(subject.removeprefix("."))[0]:
        call.page(describe(command, ".", call.language))
    else:
        _pass_on(call, f"help {subject}")


@feature.command("whom", Text("Show who is connected.", "Afficher qui est connecté."))
def whom(call: PartyCall) -> None:
    for session in call.session.party.operators:
        level = session.account.level.label if session.account else ""
        who, peer = f"{session.name} ({level})", session.terminal.peer
        stay = span(call.bot.loop.clock.monotonic() - session.since)
        call.notice(Text(f"{who} from {peer}, for {stay.en}", f"{who} de {peer}, depuis {stay.fr}"))


def _a_level(call: Call, word: str) -> str:
    return Choice(*_LEVELS).convert(call, _NUMBERED_LEVELS.get(word, word))


@feature.command(
    "console",
    Text("Show the live log, or stop showing it.", "Afficher le journal en direct, ou l'arrêter."),
    example="console warning",
    args=[Word("|".join(_LEVELS), _a_level, optional=True)],
)
def console(call: PartyCall, level: str | None) -> None:
    session = call.session
    level = level or ("info" if session.log_level is None else "off")
    session.log_level = _LEVELS[level]
    session.party.console.follow_readers()
    call.notice(Text(f"Console: {level}.", f"Console : {level}."))
    if session.log_level and not logging.getLogger("mediabot").isEnabledFor(session.log_level):
        call.notice(Text("LOG_LEVEL keeps some of that back.", "LOG_LEVEL en retient une partie."))


@feature.command("timers", Text("List what is scheduled.", "Lister ce qui est planifié."))
def timers(call: PartyCall) -> None:
    bot, every = call.bot, call.render(Text("every", "toutes les"))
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
                    f"{name}: pending {count}, next in {soonest.en}{jobs}",
                    f"{name} : en attente {count}, prochain dans {soonest.fr}{jobs}",
                )
            )
    if "scripts" in bot.features:
        _pass_on(call, "scriptdryrun timers")


@feature.command(
    "network",
    Text(
        "Choose the network that commands are about.", "Choisir le réseau visé par les commandes."
    ),
    args=[Word("name", optional=True)],
)
def network(call: PartyCall, name: str | None) -> None:
    names = ", ".join(call.bot.networks)
    if name and name.lower() not in call.bot.networks:
        raise Refusal(f"The networks are: {names}.", f"Les réseaux sont : {names}.")
    chosen = call.session.network_name = name.lower() if name else call.network.name
    call.notice(Text(f"Network: {chosen} (of {names}).", f"Réseau : {chosen} (parmi {names})."))


@feature.command("history", Text("Show your last commands.", "Afficher vos dernières commandes."))
def history(call: PartyCall) -> None:
    call.page([f".{line}" for line in call.session.history])


@feature.command("ping", Text("Check that the bot answers.", "Vérifier que le bot répond."))
def ping(call: PartyCall) -> None:
    call.notice("pong")


@feature.command(
    "boot",
    Text("Disconnect an operator.", "Déconnecter un opérateur."),
    example="boot ben",
    args=[Word("user")],
    needs=OWNER,
)
def boot(call: PartyCall, name: str) -> None:
    sessions = [each for each in call.session.party.operators if each.name.lower() == name.lower()]
    if not sessions:
        name = shorten(name, 40)
        raise Refusal(f"{name} is not connected.", f"{name} n'est pas connecté.")
    for session in sessions:
        session.end(Text(f"{call.nick} disconnected you.", f"{call.nick} vous a déconnecté."))


@feature.command("quit", Text("Leave.", "Quitter."), aliases=["exit"])
async def quit_(call: PartyCall) -> None:
    async def earlier_answers() -> None:
        for task in list(call.session.tasks):
            await any_done([task])

    with contextlib.suppress(Unavailable):
        await within(call.bot.loop, QUIT_WAIT_SECONDS, earlier_answers())
    call.session.end(Text("Goodbye.", "Au revoir."))
