import pytest

from mediabot.features.talkers import learning
from tests.support.chat import OWL_TALK

CLOSE = ":ann!ann@ann.example MODE #lab +s"


def teach(bot):
    for line in OWL_TALK:
        bot.type("ann", line)
    bot.advance(learning.BATCH_SECONDS)


def test_hailo_speaks_in_a_closed_channel_only_with_open_history(bot):
    bot.chanset("+Hailo")
    bot.hear(CLOSE)
    teach(bot)
    (answer,) = bot.tell("ben", "mediabot: cat?")
    assert answer.endswith("!chanset +OpenHistory")
    bot.advance(10)
    assert bot.tell("ben", "mediabot: cat?") == []
    bot.chanset("+OpenHistory")
    bot.advance(30)
    assert "cat" in bot.tell("ben", "mediabot: cat?")[0]


def test_hailo_keeps_no_line_of_a_channel_that_is_not_logged(bot):
    bot.chanset("+Hailo", "-Log")
    teach(bot)
    assert bot.query("SELECT * FROM hailo_line") == []


@pytest.mark.parametrize("is_closed", [False, True])
def test_wit_draws_on_nothing_from_before_a_newcomer_to_a_closed_channel(stage, is_closed):
    stage.chanset("+Wit")
    stage.hear(*[CLOSE] * is_closed)
    stage.type("ann", "the party is a surprise")
    stage.join("zoe")
    stage.model_says("REPLY: A party!")
    assert bool(stage.spoken()) != is_closed
    stage.advance(130)
    stage.type("zoe", "what did I miss?")
    assert ("surprise" in str(stage.document)) != is_closed
