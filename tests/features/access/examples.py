"""What the examples of these commands need before they can run."""

from tests.support.examples import given

SET_UP = {
    "del": given("!add #lab ben 100"),
    "access": given("!add #lab ben 100"),
    "unignore": given("!ignore *!*@spam.example"),
    "ignores": given("!ignore *!*@spam.example"),
}
