"""What the examples of these commands need before they can run."""

from tests.support.examples import given


def nobody_has_an_account(bot):
    bot.finish(bot.bot.directory.change(lambda db: db.execute("DELETE FROM account").rowcount))
    bot.bot.logins.first_owner_code = "5d41402abc4b2a76"


def ann_identifies(bot):
    bot.hear(":ann!ann@ann.example ACCOUNT ann")


def ann_links(bot):
    bot.whisper("ann", "link correct-horse")


SET_UP = {
    "register": given(nobody_has_an_account),
    "link": given(ann_identifies, caps="account-notify"),
    "unlink": given(ann_identifies, ann_links, caps="account-notify"),
}
