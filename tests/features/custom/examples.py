"""What the examples of these commands need before they can run."""

from tests.support.examples import given

TEA = "!addcmd tea action General pours %target% some tea"

SET_UP = {
    **dict.fromkeys(["modcmd", "remcmd", "holdcmd", "testcmd", "showcmd", "searchcmd"], given(TEA)),
    "chcatcmd": given(TEA, "!addcatcmd Drinks"),
    "alias del": given("!alias d20 roll 1d20"),
    "delresponder": given("!addresponder good night | Sleep well."),
    "remtimer": given("!addtimer meeting 6h It is on Friday."),
}
