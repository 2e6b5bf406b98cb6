from random import Random

import pytest

from tests.support.ircd import Ircd
from tests.support.kills import Killer
from tests.support.live import BotProcess
from tests.support.outside import wait_until


@pytest.mark.invariant
def test_nothing_confirmed_is_lost_to_a_kill(tmp_path):
    with Ircd("ngircd", throttles=False) as ircd, BotProcess(tmp_path, ircd.port) as bot:
        bot.add_user("ann")
        killer = Killer(bot, ircd.port, Random(2))
        killer.run(5)
        # On a slow machine, each of those kills may come before the first answer.
        wait_until(lambda: killer.confirmed or killer.run(1), "a confirmed write", 120)
