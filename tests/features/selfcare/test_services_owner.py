from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source


def test_a_deop_by_an_owner_who_is_known_by_services_alone_stands(make_bot):
    bot = make_bot("[connection]\nNICKSERV_PASSWORD=sesame")
    bot.hear(":irc.test 900 mediabot mediabot!b@h acct :You are now logged in")
    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!add $a:ben 500")
    bot.hear(f":{source('ben')} ACCOUNT ben", f":{source('ben')} MODE #lab -o mediabot")
    bot.advance(60)
    assert bot.said("ChanServ@services.test") == []
    assert bot.query("SELECT stays_deopped FROM selfcare") == [(1,)]
