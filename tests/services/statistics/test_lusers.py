from random import Random

import pytest

from mediabot.irc.message import Message
from mediabot.services.statistics.lusers import COUNTER_NAMES, NUMERICS, Burst
from mediabot.services.statistics.samples import COUNT_MAX, COUNTERS

SPLIT = "251 me :There are 40 users and 60 invisible on 3 servers"
WITH_SERVICES = "251 me :There are 100 users and 7 services on 3 servers"
CLIENTS = "255 me :I have 30 clients and 2 servers"
LOCAL_USERS = "255 me :I have 30 users, 4 services and 2 servers"
OTHERS = ["252 me 5 :operator(s) online", "253 me 6 :unknown connection(s)", "254 me 8 :channels"]
EVERYBODY = {"users": 100, "servers": 3, "local_users": 30, "local_servers": 2}
HALVES = {"visible_users": 40, "invisible_users": 60}


def counts(*lines, seconds_apart=0):
    burst = Burst(0)
    for place, message in enumerate(map(Message, lines)):
        burst.add(message.verb, message.params[1:], place * seconds_apart)
    return burst.counts()


@pytest.mark.parametrize(("opening", "halves"), [(SPLIT, HALVES), (WITH_SERVICES, {})])
@pytest.mark.parametrize("local", [CLIENTS, LOCAL_USERS])
@pytest.mark.parametrize(
    "wording",
    [
        "{0} {1} :Current {2} users: {0}, Max: {1}",
        ":Current {2} users: {0}  Max: {1}",
        "{0} {1} :Current {2} users {0}, max {1}",
        ":Current {2} users: \x02{0}\x02 Max: \x0304{1}\x03",
    ],
)
def test_every_known_wording(opening, halves, local, wording):
    maxima = [
        f"265 me {wording.format(31, 45, 'local')}",
        f"266 me {wording.format(101, 150, 'global')}",
    ]
    assert counts(opening, *OTHERS, local, *maxima) == {
        **EVERYBODY,
        **halves,
        "operators": 5,
        "unknown_connections": 6,
        "channels": 8,
        "local_users": 31,
        "local_users_max": 45,
        "global_users": 101,
        "users_max": 150,
    }


def test_what_was_not_reported_is_unknown_and_zero_is_zero():
    assert counts(SPLIT, CLIENTS) == EVERYBODY | HALVES
    empty = counts(
        "251 me :There are 0 users and 0 invisible on 1 server(s)",
        "252 me 0 :IRC Operators online",
        CLIENTS,
    )
    assert (empty["users"], empty["operators"], empty["servers"]) == (0, 0, 1)


def test_an_unknown_wording_is_not_guessed_at():
    translated = "251 me :Il y a 40 utilisateurs et 7 robots sur 3 serveurs"
    assert counts(translated, CLIENTS) == {}
    found = counts(translated, "266 me 47 50 :Utilisateurs")
    assert found == {"users": 47, "global_users": 47, "users_max": 50}


def test_thousands_are_not_cut_off():
    line = "251 me :There are 1,200 users and 34,000 invisible on 3 servers"
    assert counts(line, CLIENTS)["users"] == 35_200


def test_a_sample_needs_an_ending_and_a_total_in_good_time():
    assert counts(SPLIT, *OTHERS) == {}
    assert counts(*OTHERS, CLIENTS) == {}
    assert counts(SPLIT, CLIENTS, seconds_apart=20)
    assert counts(SPLIT, CLIENTS, seconds_apart=21) == {}


def test_any_reply_gives_only_counters_that_a_hub_accepts():
    random = Random(1)
    words = [
        "users",
        "invisible",
        "servers",
        "clients",
        "9" * 9,
        "9" * 5000,
        "-4",
        "1.5",
        "٣",
        "7",
        "",
    ]
    assert tuple(COUNTER_NAMES) == COUNTERS
    for _ in range(500):
        found = counts(*(f"{n} me :{' '.join(random.choices(words, k=6))}" for n in NUMERICS))
        assert all(name in COUNTERS and 0 <= value <= COUNT_MAX for name, value in found.items())
