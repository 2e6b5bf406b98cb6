"""What the examples of these commands need before they can run."""

from tests.support.examples import given

SET_UP = dict.fromkeys(["vote", "pollstop"], given("!poll 300 Lunch? | pizza | soup"))
