from random import Random

import pytest

from mediabot.testing.fake_server import source

BEN = "*!*ben@ben.example"
CROWD = [f"owl{number}" for number in range(7)]


@pytest.fixture
def lab(make_lab):
    lab = make_lab()
    for nick in CROWD:
        lab.join(nick)
    lab.chanset("+Protect")
    return lab


def lines(lab, form="PRIVMSG #lab :line {}", nick="ben", count=7):
    lab.hear(*(f":{source(nick)} {form.format(number)}" for number in range(count)))


def repeats(lab):
    for text in ("Buy now", "buy now", "BUY NOW ", "buy now"):
        lab.type("ben", text)
        lab.advance(5)


def joins(lab):
    lab.advance(61)
    lab.hear(*[f":{source('ben')} PART #lab", f":{source('ben')} JOIN #lab"] * 4)


def nicks(lab):
    for old, new in [("ben", "b1"), ("b1", "b2"), ("b2", "b3"), ("b3", "ben")]:
        lab.hear(f":{old}!ben@ben.example NICK {new}")


def highlights(lab):
    lab.type("ben", "\x0304" + ",\x02@".join(CROWD).upper() + ": look")


def notices(lab):
    lines(lab, "NOTICE #lab :line {}")


def ctcps(lab):
    lines(lab, "PRIVMSG #lab :\x01PING {}\x01")


def passwords(lab):
    lines(lab, "PRIVMSG #lab :!login ann guess{}")


@pytest.mark.parametrize(
    "flood", [lines, repeats, joins, nicks, highlights, notices, ctcps, passwords]
)
def test_a_warning_then_a_kick_then_a_timed_ban(lab, flood):
    flood(lab)
    assert lab.orders() == []
    assert "Please stop flooding #lab" in lab.told
    lab.advance(5)
    flood(lab)
    (kick,) = lab.orders()
    assert kick.startswith("KICK #lab ben :Flood: ")
    lab.join("ben")
    flood(lab)
    ban, kick = lab.orders()
    assert ban == f"MODE #lab +b {BEN}"
    assert kick.startswith("KICK #lab ben :Banned for 10 min")
    lab.server.bans["#lab"] = [BEN]
    assert f"MODE #lab -b {BEN}" in lab.restart(600).startup


def test_lively_talk_is_left_alone(lab):
    for number in range(50):
        lab.type("ben", f"{' '.join(CROWD[:6])} olga stranger {number // 3}")
        lab.advance(1.4)
    assert lab.said() == []


def test_nothing_happens_without_the_flag_or_with_a_limit_of_zero(lab):
    lab.reload("[protect]\nMAX_MESSAGES=0")
    lines(lab, count=50)
    lab.chanset("-Protect")
    highlights(lab)
    nicks(lab)
    assert lab.take() == []


def test_members_with_a_level_and_operators_are_exempt_but_not_a_mere_login(lab):
    lab.hear(":op!o@o MODE #lab +o owl0")
    lab.login("ben")
    for nick in ("ann", "owl0"):
        lines(lab, nick=nick, count=50)
    assert lab.take() == []
    lines(lab)
    assert len(lab.said("ben")) == 1


def test_an_ignored_person_is_still_stopped(lab):
    lab.network.ignores = ["ben!*@*"]
    lines(lab, count=40)
    assert lab.orders() == ["KICK #lab ben :Flood: too many lines"]


def test_lines_in_flight_during_the_kick_earn_no_ban(lab):
    lines(lab, count=100)
    assert lab.orders() == ["KICK #lab ben :Flood: too many lines"]


def test_a_calm_half_hour_clears_the_strikes(lab):
    lines(lab)
    lab.jump(1801)
    lines(lab)
    assert lab.orders() == []


@pytest.mark.parametrize(
    ("reason", "is_exempt"),
    [("*.net *.split", True), ("hub.irc.test leaf.irc.test", True), ("Quit: a.b c.d", False)],
)
def test_netsplit_rejoins_are_exempt(lab, reason, is_exempt):
    for _ in range(4):
        lab.hear(f":{source('ben')} QUIT :{reason}", f":{source('ben')} JOIN #lab")
    assert (lab.take() == []) is is_exempt


def test_clones_of_one_host_are_banned_together(lab):
    lab.hear(*(f":c{number}!~u{number}@clones.test JOIN #lab" for number in range(39)))
    orders = lab.orders()
    assert "MODE #lab +b *!*@clones.test" in orders
    assert not [user for user in lab.room().channel.members if user.host == "clones.test"]


def test_a_ban_that_would_hit_somebody_exempt_is_only_a_kick(lab):
    for _ in range(3):
        lab.hear(":twin!ann@ann.example JOIN #lab")
        lab.hear(f":twin!ann@ann.example PRIVMSG #lab :{' '.join(CROWD)}")
    assert lab.orders() == ["KICK #lab twin :Flood: mass highlight"] * 2


def test_without_ops_it_says_so_once(lab):
    lab.lose_ops()
    lines(lab, count=100)
    assert lab.said("#lab") == ["I cannot stop this flood: I am not an operator here."]


def test_a_flood_does_not_shorten_a_ban(lab):
    lab.do("!ban ben 1d")
    for _ in range(3):
        highlights(lab)
        lab.advance(20)
        lab.network.state.join(lab.room().channel, lab.network.state.sender(source("ben")))
    assert lab.query("SELECT set_by, ends_at - set_at FROM ban") == [("ann", 86400)]


def test_a_crowd_of_flooders_draws_few_warnings(lab):
    for nick in CROWD[:5]:
        lines(lab, nick=nick)
    assert len(lab.said()) == 3


@pytest.mark.parametrize("seed", range(20))
def test_the_seventh_nick_makes_a_mass_highlight_wherever_the_nicks_stand(make_lab, seed):
    random, lab = Random(seed), make_lab()
    crowd = [
        f"{random.choice('[ab')}{number}{'x' * random.choice([1, 1, 9])}" for number in range(7)
    ]
    for nick in crowd:
        lab.join(nick)
    lab.chanset("+Protect")

    def line(nicks):
        marks = [" ", ",", "/", " ", ": ", "\x0304,12 ", " é "]
        return "".join(nick.upper() + random.choice(marks[: 1 + seed]) for nick in nicks)

    assert lab.tell("ben", line(crowd[:6]) + "and all the others too") == []
    (warning,) = lab.tell("ben", line(crowd))
    assert "mass highlight" in warning
