"""What the examples of these commands need before they can run."""

from tests.support.examples import given


def the_server_has_counted(bot):
    bot.hear(bot.server.reply(251, ":There are 5 users and 7 invisible on 1 servers"))
    bot.hear(bot.server.reply(255, ":I have 12 clients and 0 servers"))


SET_UP = {"lusers": given(the_server_has_counted)}
