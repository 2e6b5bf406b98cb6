"""What the examples of these commands need before they can run."""

from tests.support.examples import given

SET_UP = dict.fromkeys(["filter del", "filter test"], given("!filter add casino*"))
