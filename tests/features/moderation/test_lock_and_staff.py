def voiced(bot):
    bot.advance(3)
    return [line for line in bot.take() if line.startswith("MODE #lab +v")]


def test_staff_who_log_in_during_a_lock_get_voice_even_without_protect(bot):
    bot.login("ann", channel_level=100)
    bot.tell("ann", "!lockdown")
    bot.advance(3)
    bot.take()
    bot.join("zoe")
    bot.login("gus")
    assert voiced(bot) == []
    bot.login("zoe", channel_level=50)
    assert voiced(bot) == ["MODE #lab +v zoe"]


def test_a_lock_that_outlives_the_bot_gives_newcomers_no_voice(bot):
    bot.chanset("+Protect")
    bot.login("ann", channel_level=100)
    bot.tell("ann", "!lockdown")
    bot.advance(3)
    bot.restart(5).advance(5)
    bot.take()
    bot.join("zoe")
    assert voiced(bot) == []
