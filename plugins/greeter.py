"""An example plugin, with one of each: a command, a chanset, a listener and a job."""

from mediabot.plugin import Bot, Call, Chanset, Feature, Text, Visit, Word, events

GREETED_MAX = 1000  # In a day. Later newcomers are not greeted.

GREETER = Chanset("Greeter", Text("Welcome people once a day."))
feature = Feature("greeter", Text("greetings", context="greeter"), chansets=[GREETER])


class Greeted:
    """What the plugin remembers. `bot.service` makes one, and an unload forgets it."""

    def __init__(self, bot: Bot) -> None:
        self.today: set[tuple[int, str]] = set()


@feature.command(
    "wave",
    Text("Wave at somebody."),
    example="wave ben",
    args=[Word("nick", optional=True)],
)
def wave(call: Call, nick: str | None) -> None:
    nick = nick or call.nick
    call.reply(Text("Hello, {nick}! o/", nick=nick))


@feature.on(events.Joined, chanset=GREETER)
def welcome(bot: Bot, joined: events.Joined) -> None:
    room, user, today = joined.room, joined.user, bot.service(Greeted).today
    if user is room.network.state.me or (room.id, user.host) in today or len(today) >= GREETED_MAX:
        return
    today.add((room.id, user.host))
    Visit(room, GREETER).say(Text("Welcome, {nick}!", nick=user.nick))


@feature.every(86400)
def start_a_new_day(bot: Bot) -> None:
    bot.service(Greeted).today.clear()
