from mediabot.features.factoids import queries as factoids


def values(bot):
    return [value for (value,) in bot.query("SELECT value FROM factoid_version ORDER BY id")]


def test_a_factoid_that_a_guest_overwrote_and_deleted_can_be_restored(bot):
    bot.type("ann", "!learn rules = Be kind")
    bot.type("ben", "!learn rules = lol")
    bot.type("ben", "!forget rules")
    (history,) = bot.tell("ann", "!factoid history Rules")
    assert "<ben> lol | 2. " in history
    assert history.endswith("<ann> Be kind")
    assert bot.tell("ann", "!factoid restore rules 3") == ["Its earlier values go from 1 to 2."]
    assert bot.tell("ann", "!factoid restore rules 2") == ["Restored rules: Be kind"]
    assert bot.tell("ben", "?rules") == ["rules: Be kind"]
    assert "Only its author" in bot.tell("ben", "!forget rules")[0]


def test_a_burst_of_overwriting_does_not_push_out_the_lasting_value(bot):
    bot.type("ann", "!learn rules = Be kind")
    bot.advance(60)
    for number in range(3 * factoids.VERSIONS_MAX):
        bot.type(f"vandal{number}", f"!learn rules = {number}")
        bot.advance(1)
    assert len(values(bot)) == factoids.VERSIONS_MAX
    assert (values(bot)[0], values(bot)[-1]) == ("Be kind", "28")


def test_a_channel_keeps_a_bounded_number_of_earlier_values(bot, monkeypatch):
    monkeypatch.setattr(factoids, "CHANNEL_VERSIONS_MAX", 2)
    for word in "abcd":
        bot.type("ann", f"!learn {word} = {word}")
        bot.type("ann", f"!forget {word}")
    assert values(bot) == ["a", "d"]


def test_a_locked_factoid_is_for_staff_alone_and_stays_locked_when_they_change_it(bot):
    bot.login("keeper", channel_level=400)
    bot.type("ann", "!learn rules = one")
    bot.type("ann", "!learn rules = two")
    assert "Log in" in bot.tell("ann", "!factoid lock rules")[0]
    assert bot.tell("keeper", "!factoid lock rules") == ["Locked rules."]
    bot.type("keeper", "!factoid restore rules")
    for line in ("!learn rules = x", "!forget rules", "!factoid restore rules"):
        assert "is locked" in bot.tell("ann", line)[0]
    bot.type("keeper", "!factoid unlock rules")
    assert bot.tell("ann", "!learn rules = x") == ["Replaced rules. It was: one"]


def test_nobody_else_brings_back_what_a_logged_in_author_withdrew(bot):
    bot.login("ann")
    bot.type("ann", "!learn plan = old")
    bot.type("ann", "!forget plan")
    assert "Only its author" in bot.tell("ben", "!factoid restore plan")[0]


def test_staff_erase_a_factoid_with_its_history(bot):
    bot.login("keeper", channel_level=400)
    bot.type("ben", "!learn ann = her address")
    bot.type("ben", "!learn ann = her number")
    bot.type("keeper", "!factoid erase ann")
    assert values(bot) == bot.query("SELECT * FROM factoid") == []


def test_forgetme_erases_the_earlier_values_that_a_person_taught(bot):
    bot.type("ben", "!learn plan = ben's")
    bot.login("ann")
    bot.type("ann", "!learn plan = ann's")
    bot.type("ann", "!learn plan = newest")
    bot.whisper("ann", "forgetme confirm")
    bot.advance(30)
    assert values(bot) == ["ben's"]
