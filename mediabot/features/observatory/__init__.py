"""The networks' own counts of users, channels and servers.

The latest are always at hand. Polls, the history and publishing need `[network_stats]`.
"""

from mediabot.plugin import MASTER, Bot, Call, Feature, Refusal, Text, Word, events, span
from mediabot.services.statistics.lusers import COUNTER_NAMES, NUMERICS
from mediabot.services.statistics.settings import NETWORK_STATS

from .collector import FEATURE, Collector

feature = Feature(FEATURE, Text("the network's size"), settings=[NETWORK_STATS])


@feature.on_verb(*NUMERICS)
def hear_count(bot: Bot, event: events.Received) -> None:
    bot.service(Collector).hear(event.network, event.message)


@feature.on_verb("263")
def hear_refusal(bot: Bot, event: events.Received) -> None:
    if "LUSERS" in event.message.params[1:2]:
        bot.service(Collector).try_again(event.network)


@feature.on(events.Disconnected)
def forget_burst(bot: Bot, event: events.Disconnected) -> None:
    bot.service(Collector).disconnected(event.network)


def follow_settings(bot: Bot, _: object) -> None:
    bot.service(Collector).follow_settings()


for _event in (events.Started, events.Connected, events.Reloaded):
    feature.on(_event)(follow_settings)


def _refresh(_: Call, word: str) -> bool:
    if word.lower() != "refresh":
        raise ValueError
    return True


@feature.command(
    "lusers",
    Text("Show the network's counts of users, channels and servers; `refresh` asks for new ones."),
    args=[Word("refresh", _refresh, optional=True)],
    needs=MASTER,
)
async def lusers(call: Call, refresh: bool | None) -> None:
    network = call.network
    if (refresh or not network.counts) and not await call.bot.service(Collector).count(network):
        raise Refusal("The server has given no counts. Try again in a moment.")
    figures = " · ".join(
        f"{call.render(label)} {network.counts[name]}"
        for name, label in COUNTER_NAMES.items()
        if name in network.counts
    )
    seconds = call.bot.now() - network.counted_at
    age = span(seconds)
    dated = Text("{figures} ({duration} ago)", figures=figures, duration=age)
    call.reply(dated if seconds >= 1 else figures)
