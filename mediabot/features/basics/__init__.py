"""The bot about itself, and the operators' plainest controls."""

import logging
import resource
import sys

from mediabot.plugin import (
    CHANNEL_EDITOR,
    LOG_LEVEL,
    MASTER,
    Bot,
    Call,
    Feature,
    Network,
    Refusal,
    Rest,
    Text,
    Visit,
    Where,
    __version__,
    events,
    span,
    utc_minute,
)
from mediabot.services.reloading import reload_settings

CTCP_PER_PERSON = (3, 30)  # At most 3 answers in 30 seconds.
CTCP_PER_NETWORK = (6, 30)

feature = Feature("basics", Text("the bot itself"))


class _AsRead(Rest):
    takes_undecoded = True  # Nothing is kept, and the answer shows which characters were lost.


@feature.command(
    "echo",
    Text("Repeat some text."),
    example="echo hello",
    args=[_AsRead("text")],
)
def echo(call: Call, text: str) -> None:
    call.reply(text)


@feature.command("ping", Text("Check that I am listening."))
def ping(call: Call) -> None:
    call.reply(f"{call.nick}: pong")


@feature.command("version", Text("Show the bot's version."))
def version(call: Call) -> None:
    call.reply(f"Mediabot {__version__}")


@feature.command("uptime", Text("Say how long the bot has run."))
def uptime(call: Call) -> None:
    running = span(call.bot.loop.clock.monotonic() - call.bot.started_at)
    call.reply(Text("Up for {duration}.", duration=running))


@feature.command("status", Text("Show the health of the process."), needs=MASTER)
def status(call: Call) -> None:
    bot, usage = call.bot, resource.getrusage(resource.RUSAGE_SELF)
    running = span(bot.loop.clock.monotonic() - bot.started_at)
    what = f"Mediabot {__version__}, Python {sys.version.split()[0]}"
    cpu, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
    lines = [
        Text(
            "{version}: up {duration}, CPU {cpu:.1f} s, peak memory {memory} MiB.",
            version=what,
            duration=running,
            cpu=cpu,
            memory=memory,
        )
    ]
    for network in bot.networks.values():
        lines += _network_status(network)
    call.page(lines, private=True)


def _network_status(network: Network) -> list[Text]:
    name, state, outbox = network.name, network.state, network.outbox
    if not network.ready:
        return [Text("{network}: not connected.", network=name)]
    nick, channels, users = state.me.nick, len(state.channels), len(state.users) - 1
    lag, queued, dropped = round(network.lag * 1000), outbox.depth, outbox.dropped.total()
    family, interval = state.isupport.family.name, round(outbox.wire.pacer.pace.line_seconds * 1000)
    lines = [
        Text(
            "{network}: {nick}, channels {channels}, users {users}, lag {lag} ms, queue {queued}, "
            "dropped {dropped}, server {family}, {interval} ms a line.",
            network=name,
            nick=nick,
            channels=channels,
            users=users,
            lag=lag,
            queued=queued,
            dropped=dropped,
            family=family,
            interval=interval,
        )
    ]
    if outbox.is_behind:
        wait = span(outbox.lanes.longest_wait())
        lines.append(Text("Backlog: the oldest line has waited {duration}.", duration=wait))
    return lines


@feature.command(
    "say",
    Text("Speak in a channel through the bot."),
    example="say #lab Welcome!",
    args=[Rest("text")],
    needs=CHANNEL_EDITOR,
    where=Where.CHANNEL,
)
def say(call: Call, text: str, action: bool = False) -> None:
    if call.room.channel is None:
        raise Refusal("I am not in {channel}.", channel=call.room.name)
    Visit(call.room).say(text, action=action, guard=call.lost_rights)


@feature.command(
    "act",
    Text("Make the bot act in a channel, as /me does."),
    example="act #lab waves",
    args=[Rest("text")],
    needs=CHANNEL_EDITOR,
    where=Where.CHANNEL,
)
def act(call: Call, text: str) -> None:
    say(call, text, action=True)


@feature.command("rehash", Text("Read the configuration file again."), needs=MASTER)
def rehash(call: Call) -> None:
    reload_settings(call)


@feature.command(
    "die",
    Text("Stop the bot."),
    example="die back soon",
    args=[Rest("reason", optional=True)],
    needs=MASTER,
)
def die(call: Call, reason: str | None) -> None:
    call.bot.stop(reason or "Shutting down")


@feature.on(events.Ctcp)
def answer_ctcp(bot: Bot, request: events.Ctcp) -> None:
    answer = {
        "VERSION": f"Mediabot {__version__}",
        "PING": request.argument,
        "TIME": utc_minute(bot.now()),
    }.get(request.name)
    if (
        answer is not None
        and bot.limits.take(("ctcp", request.user.host), *CTCP_PER_PERSON)
        and bot.limits.take(("ctcp answers", request.network), *CTCP_PER_NETWORK)
    ):
        request.network.outbox.ctcp_reply(request.user.nick, request.name, answer)


def follow_log_level(bot: Bot, _: object) -> None:
    logging.getLogger("mediabot").setLevel(bot.config[LOG_LEVEL].upper())


feature.on(events.Started)(follow_log_level)
feature.on(events.Reloaded)(follow_log_level)
