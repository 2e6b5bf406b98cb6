import pytest

from mediabot.features.moderation.protect import rules
from mediabot.features.moderation.protect.likeness import fingerprint
from mediabot.testing.fake_server import source
from tests.features.moderation.siege import ADVERT, REGULARS, hosts

SERVERS = ["inspircd", "ngircd", "solanum", "unreal", "ergo", "ircu", "hybrid"]


def audit(lab):
    return lab.query("SELECT channel, action, details FROM audit WHERE actor = '+Protect'")


def change(lab, rule, *limit):
    lab.finish(lab.bot.service(rules.Rules).change(lab.room(), rule, rules.Limit(*limit)))


@pytest.mark.parametrize("dialect", SERVERS)
def test_a_wave_is_locked_out_and_cleared_and_the_channel_opens_again(make_siege, dialect):
    siege = make_siege(dialect)
    assert siege.attack(hosts(30), lambda: f"{ADVERT} {siege.words(1)}") <= 4
    assert siege.modes == "i"
    assert not any(map(siege.is_inside, hosts(30)))
    assert siege.is_banned("bot0")
    assert "I have locked #lab for 50 s" in " ".join(siege.lab.server.heard("ann"))
    siege.lab.advance(45)
    assert siege.modes == ""
    assert not siege.lab.server.lists["I"].get("#lab")
    assert siege.lab.server.excess_floods == 0


@pytest.mark.parametrize("dialect", SERVERS)
def test_a_wave_that_is_already_inside_is_muted_and_the_others_talk_on(make_siege, dialect):
    siege = make_siege(dialect)
    siege.join(*hosts(30))
    assert siege.attack(hosts(30), rounds=5) <= 4
    assert siege.modes == "im"
    assert {siege.status(nick) for nick in REGULARS} == {"v"}
    siege.lab.advance(70)
    assert siege.modes == ""
    assert {siege.status(nick) for nick in REGULARS} == {""}


@pytest.mark.parametrize(
    ("dialect", "modes"),
    list(zip(SERVERS, ["Rm", "Rm", "mr", "MR", "MR", "Mr", "MR"], strict=True)),
)
def test_with_services_the_lock_spares_the_identified(make_siege, dialect, modes):
    siege = make_siege(dialect)
    siege.lab.hear(":irc.test 900 mediabot mediabot!bot@bot.example mediabot :Logged in")
    siege.join(*hosts(30))
    siege.attack(hosts(30), rounds=2)
    assert siege.modes == modes


def test_twenty_hosts_with_one_advert_and_no_link(siege):
    siege.join(*hosts(20))
    assert siege.attack(hosts(20), lambda: "come and see the best prices in town", rounds=3) <= 6


def test_the_owners_kick_passes_a_hundred_flooders(siege):
    siege.join(*hosts(100))
    siege.lab.hear(*(f":{source(n)} PRIVMSG #lab :{ADVERT}" for n in hosts(100) * 8))
    siege.lab.advance(1)
    siege.lab.type("ann", "!kick ben")
    siege.lab.advance(3)
    assert not siege.is_inside("ben")


@pytest.mark.parametrize("dialect", ["inspircd", "ngircd", "solanum"])
def test_five_hundred_hosts_are_cleared_and_leave_room_for_bans(make_siege, dialect):
    siege = make_siege(dialect)
    siege.join(*hosts(500))
    siege.lab.hear(*(f":{source(n)} PRIVMSG #lab :{ADVERT}" for n in hosts(500)))
    siege.lab.advance(5)
    assert siege.modes == "im"
    siege.lab.advance(400)
    assert not any(map(siege.is_inside, hosts(500)))
    assert siege.modes == ""
    siege.lab.type("ann", "!ban *!*@*.botnet.example")
    siege.lab.advance(3)
    assert "*!*@*.botnet.example" in siege.bans


def test_spammers_who_joined_long_before(siege):
    siege.join(*hosts(30))
    siege.lab.advance(3600)
    assert siege.attack(hosts(30), rounds=40) <= 40
    assert not any(map(siege.is_inside, hosts(30)))
    assert all(map(siege.is_inside, REGULARS))


def test_spammers_who_come_one_a_minute(siege):
    siege.attack(hosts(8), rounds=1, gap=8 * 60)
    assert all(map(siege.is_banned, hosts(8)))


def test_spammers_who_vary_every_word(siege):
    assert siege.attack(hosts(30), siege.words, rounds=16, gap=2.5) <= 45
    assert siege.attack(hosts(30), siege.words, rounds=16, gap=2.5) <= 45
    assert not any(map(siege.is_inside, hosts(30)))


def test_a_few_who_vary_every_word(siege):
    assert siege.attack(hosts(8), siege.words, rounds=16, gap=2.5) <= 40


def test_mass_highlights(siege):
    names = " ".join([*REGULARS, "ann", "ben"])
    assert siege.attack(hosts(20), lambda: f"{siege.words(9)} {names}") <= 4


def test_a_flood_of_joins_closes_the_door_and_punishes_nobody(siege):
    for nick in hosts(200):
        siege.join(nick)
        siege.lab.advance(0.05)
    assert (siege.modes, siege.bans) == ("i", [])
    assert sum(map(siege.is_inside, hosts(200))) == 61


def test_a_flood_of_joins_and_parts(siege):
    for nick in hosts(12):
        siege.lab.hear(f":{source(nick)} JOIN #lab", f":{source(nick)} PART #lab :{ADVERT}")
    siege.lab.advance(1)
    assert siege.modes == "i"


def test_a_wave_that_comes_back_is_locked_out_for_longer(siege):
    siege.attack(hosts(30), rounds=26)
    siege.attack(hosts(30, "second"), rounds=2)
    siege.lab.advance(80)
    assert siege.modes == "i"
    siege.lab.advance(30)
    assert siege.modes == ""


def test_an_attack_on_the_bot_delays_neither_the_lock_nor_the_staff(siege):
    for text in ("\x01VERSION\x01", "help", "\x01PING 1\x01"):
        siege.lab.hear(*(f":{source(n)} PRIVMSG mediabot :{text}" for n in hosts(500, "pest")))
    assert siege.attack(hosts(30), rounds=1) <= 20
    siege.lab.type("ann", "!kick ben")
    siege.lab.advance(3)
    assert not siege.is_inside("ben")
    siege.lab.advance(120)
    assert siege.lab.server.excess_floods == 0


@pytest.mark.parametrize(
    "text",
    [
        lambda _: "hello all",
        lambda _: "Happy new year everyone!",
        lambda siege: siege.words(),
        lambda siege: f"https://paste.example/{siege.words(1)}",
        lambda siege: f"my log is at https://paste.example/{siege.words(1)}",
    ],
)
def test_a_harmless_crowd(siege, text):
    assert siege.attack(hosts(30), lambda: text(siege), rounds=1, gap=3) == 30
    assert siege.attack(hosts(30), siege.words, rounds=3, gap=8) == 90
    assert siege.lab.orders() == []


def test_the_return_from_a_netsplit(siege):
    for nick in hosts(200):
        siege.join(nick)
        siege.lab.advance(0.5)
    siege.lab.advance(600)
    siege.lab.hear(*(f":{source(nick)} QUIT :*.net *.split" for nick in hosts(200)))
    siege.lab.advance(300)
    siege.join(*hosts(200))
    siege.attack(hosts(8), lambda: "was that a netsplit or is it only me?", rounds=1)
    assert siege.lab.orders() == []


def test_somebody_who_quotes_the_spam_is_not_part_of_it(siege):
    siege.attack(hosts(30), rounds=1)
    siege.say("owl0", f"what is this? {ADVERT}")
    siege.lab.advance(10)
    assert siege.is_inside("owl0")


def test_a_voiced_regular_may_paste_and_greet(siege):
    siege.join("zoe")
    siege.lab.hear(":op!op@op.example MODE #lab +v zoe")
    for number in range(15):
        siege.say("zoe", f"line {number}")
    siege.say("zoe", f"hello {' '.join(REGULARS)} ann ben")
    siege.lab.advance(5)
    assert [line for line in siege.lab.take() if not line.startswith("PING")] == []


def test_a_strangers_paste_is_one_offence(siege):
    for number in range(20):
        siege.say("ben", f"line {number}")
    siege.lab.advance(5)
    assert audit(siege.lab) == [("#lab", "warn", "ben!ben@ben.example: too many lines")]


def test_the_log_makes_a_regular_even_after_a_restart(lab):
    for _ in range(2):
        for number in range(10):
            lab.type("ben", f"line {number}")
        lab.jump(86400)
    lab.chanset("+Protect")
    lab.restart()
    lab.hear(*(f":{source('ben')} PRIVMSG #lab :line {number}" for number in range(15)))
    assert lab.take() == []
    lab.hear(f":{source('ben')} QUIT :bye", ":ben!other@else.example JOIN #lab")
    lab.hear(*(f":ben!other@else.example PRIVMSG #lab :line {number}" for number in range(15)))
    assert len(lab.said("ben")) == 1


def test_the_record_says_who_where_and_why(siege):
    siege.attack(hosts(3), rounds=1)
    who = ", ".join(map(source, hosts(3)))
    details = f"{who}: the same text from several strangers"
    assert audit(siege.lab) == [("#lab", "lock", details), ("#lab", "ban", details)]


def test_a_channel_has_its_own_limits_and_actions_and_keeps_them(siege):
    change(siege.lab, rules.COPIES, 2, "report")
    change(siege.lab, rules.LINES, 2, "kick")
    siege.lab.restart().advance(60)
    siege.attack(hosts(3), rounds=1)
    assert (siege.modes, [row[1] for row in audit(siege.lab)]) == ("", ["report"])
    siege.attack(["ben"], siege.words, rounds=3)
    assert not siege.is_inside("ben")
    assert siege.lab.bot.service(rules.Rules).of(siege.lab.room("#other"))[rules.LINES].most == 6


def test_a_copy_is_known_through_disguises_and_other_text_is_not(siege):
    original = fingerprint(ADVERT)
    for _ in range(100):
        letters = (siege.random.choice([each, each.upper(), f"\x02{each}"]) for each in ADVERT)
        disguised = "".join(letters).replace("rich", "r í c h")
        assert fingerprint(f"{siege.words(2)} {disguised} {siege.words(2)}").reads_like(original)
        assert not fingerprint(siege.words()).reads_like(original)


def test_spammers_who_joined_long_before_and_vary_every_word(siege):
    siege.join(*hosts(30))
    siege.lab.advance(3600)
    assert siege.attack(hosts(30), siege.words, rounds=16, gap=2.5) <= 160
    siege.attack(hosts(30), siege.words, rounds=100, gap=2.5)
    assert siege.attack(hosts(30), siege.words, gap=2.5) == 0
    assert all(map(siege.is_inside, REGULARS))


def test_a_newcomers_paste_after_a_wave_earns_only_a_warning(siege):
    siege.attack(hosts(30), rounds=1)
    siege.lab.advance(60)
    siege.attack(["zoe"], siege.words, rounds=12, gap=0.1)
    assert siege.is_inside("zoe")


def test_without_ops_it_says_so_once_and_acts_as_soon_as_it_has_them(siege):
    siege.lab.lose_ops()
    assert siege.attack(hosts(30), rounds=3) == 90
    assert siege.lab.server.heard("#lab") == [
        "I cannot stop this flood: I am not an operator here."
    ]
    siege.lab.gain_ops()
    assert siege.attack(hosts(30), rounds=3) <= 4
