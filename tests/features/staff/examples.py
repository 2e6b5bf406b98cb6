"""What the examples of these commands need before they can run."""

from tests.support.examples import given

SET_UP = {"delnote": given("!note ben asked twice about adverts")}
