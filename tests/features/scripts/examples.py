"""What the examples of these commands need before they can run."""

from tests.support.examples import given
from tests.support.scripts import bridge


def the_perl_bot_left_a_tally(bot):
    folder = bot.conf.parent / "plugin-data"
    folder.mkdir()
    (folder / "tally.json").write_text("{}")


SET_UP = {
    **dict.fromkeys(["scriptdryrun", "plugins loadscript"], given(settings=bridge(""))),
    "plugins cleardata": given(the_perl_bot_left_a_tally),
}
