"""Bans and voices as channel operators expect them."""

import random

import pytest

from mediabot.features.moderation import queries
from mediabot.features.moderation.moderator import Moderator
from mediabot.irc.isupport import ISupport
from mediabot.irc.state import User
from mediabot.services import masks
from mediabot.services.channel_ops import channel_ops
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import ISUPPORT

BEN = "*!*ben@ben.example"


@pytest.mark.parametrize(
    ("sources", "mask"),
    [
        (["evil!~a@home.example"], "*!*@home.example"),
        (["evil!a@shell.example"], "*!*a@shell.example"),
        (["evil!~a@web.example", "good!~b@web.example"], "*!*a@web.example"),
        (["evil!~a@gateway/web/chat"], "*!*a@gateway/web/chat"),
        (["evil!~a@gateway/web/chat/ip.192.0.2.1"], "*!*@gateway/web/chat/ip.192.0.2.1"),
    ],
)
def test_a_nick_is_banned_by_host_unless_that_would_hit_others(lab, sources, mask):
    lab.hear(*(f":{source} JOIN #lab" for source in sources))
    assert lab.do("!kb @evil: 1h") == [f"MODE #lab +b {mask}", "KICK #lab evil :Banned for 1 h"]


def test_a_server_that_marks_nobody_has_verified_nobody(make_lab):
    lab = make_lab(dialect="inspircd", floods=False)
    assert lab.do("!ban ben") == ["MODE #lab +b *!*@ben.example"]


@pytest.mark.parametrize(
    "words", ["3 strikes", "2 hours", "for 10 minutes", "1h 30", "5 spam links"]
)
def test_a_number_is_never_half_understood(lab, words):
    assert lab.do(f"!kb ben {words}") == []


def test_after_a_duration_a_reason_may_start_with_a_number(lab):
    assert lab.do("!kb ben perm 3 strikes")[1] == "KICK #lab ben :Banned (3 strikes)"


def test_several_nicks_are_banned_or_none(lab):
    lab.join("cat")
    assert lab.do("!kb ben,ann") == []
    assert lab.do("!kb ben,cat")[0] == f"MODE #lab +bb {BEN} *!*cat@cat.example"


def test_a_ban_has_level_75_unless_its_target_could_lift_that(lab):
    lab.login("root", Level.OWNER)
    lab.do("!ban ben 10m", "root")
    assert lab.do("!unban ben") == [f"MODE #lab -b {BEN}"]
    assert lab.do("!kb ann", "root")[1] == "KICK #lab ann Banned"
    assert "level 101" in lab.told


@pytest.mark.parametrize(
    ("offer", "word", "is_set"),
    [
        ("$,acrx", "$r:*casino*", True),
        ("$,acrx", "$a:spam*", True),
        ("$,acrx", "$c:#warez", True),
        ("~,acqrt", "~realname:*casino*", True),
        (",RUmr", "r:*casino*", True),
        (",RUmr", "$r:*casino*", False),
        ("$,acrx", "$j:#warez", False),
        ("~,acqrt", "~y:x", False),
        (",RUm", "r:*casino*", False),
        ("$,acrx", "$r:*", False),
        ("$,acrx", "$r:media*", False),
        ("$,acrx", "$~a", False),
        ("$,acrx", "$c:#other", False),
        ("$,acrx", "$x:*!*@bot.example#*", False),
        ("~,acqrt", "~t:5:~q:*!*@ann.example", False),
        ("~,acqrt", "~a:0", False),
        (",RUmr", "U:*!*@*", False),
    ],
)
def test_an_advertised_extban_is_set_unless_it_hits_us(make_lab, offer, word, is_set):
    lab = make_lab(isupport=f"{ISUPPORT} EXTBAN={offer}")
    assert lab.do(f"!ban {word} 1m") == [f"MODE #lab +b {word}"] * is_set
    lab.advance(61)
    assert lab.orders() == [f"MODE #lab -b {word}"] * is_set


def test_any_entry_can_be_judged():
    chance, isupport, user = random.Random(1), ISupport(), User("a", "a", "a!b@192.0.2.1")
    for offer in ("$,acrx", "~,acfqrt", ",RUajmr"):
        isupport.update([f"EXTBAN={offer}"])
        for _ in range(2000):
            entry = "".join(chance.choices("$~!@:*#+/8atfUm", k=chance.randrange(9)))
            assert masks.would_hit(isupport, entry, user) in {True, False}


def test_no_plugin_can_ban_a_range_that_covers_the_bot(lab):
    lab.hear(":mediabot!bot@bot.example CHGHOST bot 192.0.2.7")
    for mask in ("*!*@192.0.2.0/24", "mediabot", "*!*@198.51.100.0/24"):
        channel_ops(lab.room()).ban(mask)
    lab.advance(1)
    assert lab.orders() == ["MODE #lab +b *!*@198.51.100.0/24"]


def test_lifting_by_hand_counts_as_unban_for_whoever_could(lab):
    lab.do("!kb ben")
    lab.hear(f":ann!ann@ann.example MODE #lab -b {BEN}")
    lab.join("ben")
    assert lab.orders() == []
    assert ("ann", "unban") in lab.query("SELECT actor, action FROM audit")


def test_any_other_operator_is_told_that_the_ban_stands(lab):
    lab.join("cat")
    lab.do("!kb ben")
    lab.hear(f":cat!cat@cat.example MODE #lab -b {BEN}")
    assert "still in force" in lab.said("cat")[0]


def test_bans_and_unban_cover_the_servers_lists(make_lab):
    lab = make_lab(dialect="solanum", floods=False)
    lab.hear(":op!o@o MODE #lab +bbq *!*@ben.example *!*@far.example ben!*@*")
    lab.hear(":op!o@o KICK #lab ben :out")
    lab.do("!bans")
    assert lab.told == "Set by others: +b *!*@ben.example, +b *!*@far.example, +q ben!*@*"
    assert lab.do("!unban ben") == ["MODE #lab -bq *!*@ben.example ben!*@*"]
    assert lab.told.startswith("Lifted")


def test_a_persons_ban_displaces_an_automatic_one(make_lab, monkeypatch):
    """Both the records and the server's list are full."""
    monkeypatch.setattr(queries, "BANS_MAX", 100)
    lab = make_lab(dialect="solanum", floods=False)
    lab.do("!bans")
    for number in range(100):
        mask = f"*!*@h{number}.botnet.example"
        ban = queries.Ban(lab.room().id, "ban", mask, "b", mask, "", 75, "", "+Protect", 0, None)
        lab.bot.service(Moderator).ban(lab.room(), ban._replace(mask=mask), automatic=True)
    lab.advance(5)
    for wide in ("*!*@*.botnet.example", "*!*@*.second.example"):
        lab.do(f"!ban {wide}")
        assert "full" not in lab.told
        lab.advance(5)
        assert wide in lab.server.bans["#lab"]
    assert len(lab.server.bans["#lab"]) == 100


def test_bans_that_waited_for_ops_displace_as_many_automatic_ones_as_they_need(make_lab):
    lab = make_lab(dialect="solanum", floods=False)
    lab.do("!bans")
    automatic = [f"*!*@h{number}.botnet.example" for number in range(99)]
    wanted = [f"*!*@h{number}.spam.example" for number in range(4)]

    def add(masks, author):
        for mask in masks:
            ban = queries.Ban(lab.room().id, "ban", mask, "b", mask, "", 75, "", author, 0, None)
            lab.bot.service(Moderator).records.add(ban._replace(mask=mask))
        lab.lose_ops()
        lab.gain_ops()
        lab.advance(5)

    add(automatic, "+Protect")
    add(wanted, "ann")
    assert set(lab.server.bans["#lab"]) == {*automatic[3:], *wanted}


def test_chanmode_can_keep_a_key_off(lab):
    lab.login("ann", channel_level=450)
    lab.hear(":op!o@o MODE #lab +imk secret")
    lab.do("!chanset chanmode -imk")
    lab.advance(1)
    assert not set("imk") & lab.room().channel.modes.keys()


@pytest.mark.invariant
def test_a_shared_ban_needs_the_flag_and_the_level_on_each_channel(lab):
    lab.chanset("+ShareBans")
    lab.login("ann", channel_level=50, channel="#other")
    assert len(lab.do("!ban *!*@one.example")) == 1
    lab.chanset("+ShareBans", channel="#other")
    assert len(lab.do("!ban *!*@two.example")) == 1
    assert "Not on #other" in lab.told
    lab.login("ann", channel_level=100, channel="#other")
    lab.login("olga", channel_level=200, channel="#other")
    assert len(lab.do("!ban *!*@olga.example")) == 1
    lab.join("ben", "#other")
    assert {"KICK #lab ben Banned", "KICK #other ben Banned"} <= set(lab.do("!kb ben"))
    assert sorted(lab.do("!unban ben")) == [f"MODE {name} -b {BEN}" for name in ("#lab", "#other")]


def test_autovoice_spares_the_quieted_and_respects_a_devoice(make_lab):
    lab = make_lab(dialect="solanum", floods=False)
    lab.hear(":op!o@o MODE #lab +q *!*@ben.example")
    lab.chanset("+AutoVoice")
    assert lab.orders() == ["MODE #lab +v ann"]
    lab.join("cat")
    assert lab.orders() == ["MODE #lab +v cat"]
    assert "-v" in " ".join(lab.do("!quiet cat"))
    lab.do("!devoice ann")
    lab.lose_ops()
    lab.gain_ops()
    assert lab.orders() == []


def test_voice_for_the_identified_waits_until_they_are(lab):
    lab.chanset("+VoiceIdentified")
    assert lab.orders() == ["MODE #lab +v ann"]
    lab.hear(":ben!ben@ben.example ACCOUNT ben")
    assert lab.orders() == ["MODE #lab +v ben"]


def test_autovoice_does_not_undo_a_lockdown(lab):
    lab.chanset("+AutoVoice", "+Protect")
    lab.join("early")
    lab.do("!lockdown 1m")
    lab.join("late")

    def voiced():
        return {user.nick for user, status in lab.room().channel.members.items() if "v" in status}

    assert voiced() == {"ann", "ben"}
    lab.advance(90)
    assert voiced() == {"ann", "ben", "early", "late"}
