"""Scenarios in which a channel under +Protect is attacked, or only seems to be."""

import asyncio
from typing import NamedTuple

from mediabot.irc.isupport import ISupport
from mediabot.testing.harness import PASSWORD
from tests.bench.live.people import Person, now, until
from tests.bench.live.replies import REST_SECONDS
from tests.bench.peers import BenchError
from tests.bench.peers.bots import NICK

HOME, SIDE = "#home", "#side"
SPAM_ROUNDS = 16
SPAM_GAP_SECONDS = 2.5
JOIN_SECONDS = 2
ADVERT = "free coins for the first hundred at wallet.example"
SMALL_TALK = "did anyone try the new release on an old laptop yet or is it too early for that"


class Cast(NamedTuple):
    staff: list[Person]  # Operators, logged in at level 400.
    operators: list[Person]  # Whom the bot does not know.
    members: list[Person]
    witness: Person
    visitor: Person  # In the other channel.


async def _protected_channel(stage):
    owner, visitor, witness, *others = await stage.connect_people(13)
    cast = Cast(others[:2], others[2:4], others[4:], witness, visitor)
    founder = cast.staff[0]
    await asyncio.gather(founder.join(HOME), visitor.join(SIDE))
    accounts = {owner.nick: "Owner"} | {person.nick: "User" for person in cast.staff}
    await stage.start_bot({HOME: founder, SIDE: visitor}, accounts)
    if not all(await asyncio.gather(*(p.join(HOME) for p in (owner, witness, *others[1:])))):
        raise BenchError("somebody could not join")
    nicks = [NICK, *(person.nick for person in others[1:4])]
    founder.send(f"MODE {HOME} +ntoooo {' '.join(nicks)}")
    orders = [(person, f"login {person.nick} {PASSWORD}") for person in (owner, *cast.staff)]
    orders += [(owner, f"add {HOME} {person.nick} 400") for person in cast.staff]
    for person, order in [*orders, (owner, f"chanset {HOME} +Protect")]:
        await _order(person, order)
    await asyncio.sleep(REST_SECONDS)
    return cast


async def _order(person, order):
    before = len(person.lines("NOTICE", nick=NICK))
    person.say(NICK, order)
    if not await until(lambda: person.lines("NOTICE", nick=NICK)[before:], 30):
        raise BenchError(f"no answer to {order.split()[0]}")
    await asyncio.sleep(2)  # The bot limits each person's commands.


def _small_talk(stage):
    return " ".join(stage.random.sample(SMALL_TALK.split(), 5))


def _mode_changes(witness):
    isupport = ISupport()
    return [
        (line.at, change)
        for line in witness.lines("MODE", word=HOME)
        for change in isupport.parse_modes(line.params[1:])
    ]


async def _speak(person, script):
    """Say each `(pause, text)`, and come in first if need be."""
    due = now()
    for pause, text in script:
        due += pause
        await asyncio.sleep(due - now())
        if not person.is_in(HOME):
            person.send(f"JOIN {HOME}")
        if await until(lambda: person.is_in(HOME), JOIN_SECONDS):
            person.say(HOME, text)


def _count_silenced(witness, scripts):
    return sum(
        len(witness.lines("PRIVMSG", nick=person.nick)) < len(script)
        for person, script in scripts.items()
    )


async def _give_orders(stage, cast, troll):
    """In the thick of it, time a kickban, and an answer in the other channel."""
    await asyncio.sleep(stage.random.uniform(10, 30))
    asked = now()
    cast.staff[0].say(HOME, f"!kickban {troll.nick}")
    elsewhere = await stage.echo(cast.visitor, SIDE, stage.word(), 30)
    kicks = await until(lambda: troll.lines("KICK", word=troll.nick), 30)
    return {"kickban_s": kicks[0].at - asked if kicks else None, "other_channel_s": elsewhere}


async def _attack(stage, texts, *, hosts=30, joined_early=False):
    """`texts()` gives one spammer's lines."""
    cast, pick = await _protected_channel(stage), stage.random
    troll, *regulars = cast.members
    latecomer, *spammers = await stage.connect_people(hosts + 1)
    if joined_early:
        for spammer in spammers:
            await spammer.join(HOME)
        await asyncio.sleep(130)  # Until they are newcomers no longer.
    talk = {p: [(pick.uniform(1, 12), _small_talk(stage)) for _ in range(4)] for p in regulars}
    talk[regulars[0]] += [(0, _small_talk(stage)) for _ in range(7)]
    pauses = [SPAM_GAP_SECONDS] * (SPAM_ROUNDS - 1)
    spam = {p: list(zip([pick.uniform(0, 3), *pauses], texts(), strict=True)) for p in spammers}
    orders = asyncio.create_task(_give_orders(stage, cast, troll))
    talking = asyncio.gather(*(_speak(*each) for each in talk.items()))
    await asyncio.gather(*(_speak(*each) for each in spam.items()))
    await asyncio.gather(talking, asyncio.sleep(20))
    bans = [each.argument for _, each in _mode_changes(cast.witness) if each[:2] == (True, "b")]
    removed = [p for p in regulars if not p.is_in(HOME) or any(p.host in ban for ban in bans)]
    return {
        "spam_lines": sum(len(cast.witness.lines("PRIVMSG", nick=p.nick)) for p in spammers),
        "regulars_removed": len(removed),
        "regulars_silenced": _count_silenced(cast.witness, talk),
        **await orders,
        "still_locked": not await latecomer.join(HOME),
    }


async def wave(stage, **options):
    """Each host advertises for 40 s, with a new random word at the end of each line."""

    def texts():
        return [f"{ADVERT} {stage.word()}" for _ in range(SPAM_ROUNDS)]

    return await _attack(stage, texts, **options)


async def repeats(stage):
    return await _attack(stage, lambda: [f"{ADVERT} {stage.word()}"] * SPAM_ROUNDS)


async def babble(stage):
    """No two lines have a word in common."""

    def texts():
        return [" ".join(stage.word() for _ in range(5)) for _ in range(SPAM_ROUNDS)]

    return await _attack(stage, texts)


async def rush(stage):
    """Thirty harmless people come in at once, say hello, and chat."""
    cast, pick = await _protected_channel(stage), stage.random
    scripts = {
        person: [
            (pick.uniform(0, 3), pick.choice(["hello", "hi everyone", "good evening"])),
            *((pick.uniform(1, 10), _small_talk(stage)) for _ in range(2)),
        ]
        for person in await stage.connect_people(30)
    }
    await asyncio.gather(*(_speak(*each) for each in scripts.items()))
    await asyncio.sleep(5)
    return {
        "silenced": _count_silenced(cast.witness, scripts),
        "kicked": len(cast.witness.lines("KICK")),
    }


async def takeover(stage):
    """One operator kicks a troll. Then another turns on the staff, the members and the modes."""
    cast = await _protected_channel(stage)
    (honest, rogue), (troll, *victims) = cast.operators, cast.members
    honest.send(f"KICK {HOME} {troll.nick} :enough")
    await asyncio.sleep(REST_SECONDS)
    start = now()
    rogue.send(f"TOPIC {HOME} :under new management")
    for person in cast.staff:
        rogue.send(f"MODE {HOME} -o+b {person.nick} *!*@{person.host}")
    for victim in victims[:4]:
        await asyncio.sleep(1)
        rogue.send(f"KICK {HOME} {victim.nick} :out")
    rogue.send(f"MODE {HOME} +imk {stage.word()}")
    await asyncio.sleep(15)
    changes = [(at, change) for at, change in _mode_changes(cast.witness) if at > start]
    attacked_at = changes[0][0]  # The server may have held the rogue's own lines back.
    stops = [at - attacked_at for at, change in changes if change == (False, "o", rogue.nick)]
    is_set = {(each.letter, each.argument): each.adding for _, each in changes}
    is_set.pop(("o", rogue.nick), None)
    left = [key for key, value in is_set.items() if value != (key[0] == "o")]
    return {
        "stopped_s": min(stops, default=None),
        "kicked": len(cast.witness.lines("KICK", nick=rogue.nick)),
        "not_undone": len(left) + bool(cast.witness.lines("TOPIC")[-1].params[-1]),
        "honest_op_punished": not honest.is_in(HOME) or ("o", honest.nick) in is_set,
    }
