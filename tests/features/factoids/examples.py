"""What the examples of these commands need before they can run."""

from tests.support.examples import given

LEARNT = "!learn rules = Be kind."
CHANGED = given(LEARNT, "!learn rules = Be brief.")

SET_UP = {
    **dict.fromkeys(["whatis", "forget", "factoids", "factoid lock"], given(LEARNT)),
    **dict.fromkeys(["factoid history", "factoid restore", "factoid erase"], CHANGED),
    "factoid search": given(LEARNT),
    "factoid unlock": given(LEARNT, "!factoid lock rules"),
}
