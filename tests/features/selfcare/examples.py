"""What the examples of these commands need before they can run."""

from tests.support.examples import given


def it_has_a_services_account(bot):
    bot.hear(":irc.test 900 mediabot mediabot!b@h acct :You are now logged in")


SET_UP = {"regain": given(it_has_a_services_account)}
