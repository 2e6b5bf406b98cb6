from pathlib import Path

LINES = Path(__file__).with_name("ordinary_talk.txt").read_text(encoding="utf-8").splitlines()


def test_ordinary_talk_draws_no_reply(bot):
    replies = {}
    for number, line in enumerate(LINES):
        bot.jump(4000)  # Past every limit that could hide a reply.
        if said := bot.tell(("ann", "ben")[number % 2], line):
            replies[line] = said
    assert replies == {}
    assert bot.tell("ann", "!echo awake") == ["awake"]
