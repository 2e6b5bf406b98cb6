"""A quiz, answered in plain talk."""

from mediabot.plugin import ChannelRows, Erased, Feature, Noun, Table, Text, migrations_beside

feature = Feature("trivia", Text("a quiz"), migrations=migrations_beside(__file__))
feature.stores(
    Table(
        "trivia_score",
        holds="Each nick's trivia points, and the time of its last win.",
        kept="Until erased.",
        person=Erased(),
        channel=ChannelRows(key="nick_key"),
        noun=Noun("trivia score", "trivia scores"),
    )
)
