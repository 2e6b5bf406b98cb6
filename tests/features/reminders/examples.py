"""What the examples of these commands need before they can run."""

from tests.support.examples import given

WAITING = given("!remind me in 20m the tea is ready")

SET_UP = dict.fromkeys(["remind list", "remind cancel", "remind all", "remind snooze"], WAITING)
