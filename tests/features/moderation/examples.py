"""What the examples of these commands need before they can run."""

from tests.support.examples import given

BANNED = given("!ban *!*@spam.example 2h adverts")

SET_UP = {
    "deop": given("!op ben"),
    "devoice": given("!voice ben"),
    "modinfo": given("!add #lab ben 100"),
    "quiet": given(isupport="CHANMODES=bq,k,l,imnt"),
    "unban": BANNED,
    "bans": BANNED,
}
