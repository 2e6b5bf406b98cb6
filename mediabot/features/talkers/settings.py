"""The keys of Wit and Spark in `[main]`, and `[hailo]`."""

from mediabot.plugin import MAIN, Section, Setting, kinds

IN_MAIN = MAIN.part()

WIT_SEND_ARMED = Setting(
    IN_MAIN,
    "WIT_SEND_ARMED",
    kinds.integer(0, 1),
    "0",
    "1 lets Wit speak in +Wit channels. At 0 it still asks the model, and logs what it would do.",
    switch=True,
)
WIT_IGNORE_NICKS = Setting(
    IN_MAIN,
    "WIT_IGNORE_NICKS",
    kinds.WORDS,
    "",
    "Nicks whose lines Wit and Spark never show to a model.",
)
SPARK_SEND_ARMED = Setting(
    IN_MAIN,
    "SPARK_SEND_ARMED",
    kinds.integer(0, 1),
    "0",
    "1 lets Spark speak in +Spark channels. At 0 it rehearses, as Wit does.",
    switch=True,
)
SPARK_MIN_SILENCE = Setting(
    IN_MAIN,
    "SPARK_MIN_SILENCE_SECONDS",
    kinds.integer(60, 86400),
    "1200",
    "The silence that Spark waits for after three to five people talked. It waits longer after "
    "fewer, and less after more.",
)
SPARK_PROBE = Setting(
    IN_MAIN,
    "SPARK_CANDIDATE_PROBE_SECONDS",
    kinds.integer(30, 3600),
    "300",
    "How often Spark looks at a channel where people have talked.",
)

HAILO = Section("hailo", "The Markov talker of +Hailo channels.")
MAX_LINES = Setting(
    HAILO,
    "HAILO_MAX_LINES",
    kinds.integer(100, 1_000_000),
    "100000",
    "The lines in one channel's brain. Past that, the oldest are forgotten.",
)
EXPIRE_LINES = Setting(
    HAILO,
    "HAILO_EXPIRE_LINES",
    kinds.FLAG,
    "1",
    "1 erases a learned line after `[main] LOG_DAYS`, as in the log. 0 keeps it until newer lines "
    "push it out.",
)
LEARN_MIN_WORDS = Setting(
    HAILO, "HAILO_LEARN_MIN_WORDS", kinds.integer(2, 10), "3", "Shorter lines are not learned."
)
LEARN_MAX_WORDS = Setting(
    HAILO, "HAILO_LEARN_MAX_WORDS", kinds.integer(10, 60), "20", "Longer lines are not learned."
)
LINES_PER_MINUTE = Setting(
    HAILO,
    "HAILO_LINES_PER_MINUTE",
    kinds.integer(0, 1_000_000),
    "2000",
    "The most that it learns in a minute, from all channels: more is a flood. 0 is no limit.",
)
IGNORE_NICKS = Setting(
    HAILO, "HAILO_IGNORE_NICKS", kinds.WORDS, "", "Nicks that it neither learns from nor answers."
)
REPLY_INTERVAL = Setting(
    HAILO,
    "HAILO_REPLY_INTERVAL_SECONDS",
    kinds.integer(0, 3600),
    "5",
    "The least time between two of its lines in a channel.",
)
FLOOD_MAX_REPLIES = Setting(
    HAILO,
    "HAILO_FLOOD_MAX_REPLIES",
    kinds.integer(0, 1000),
    "4",
    "Its lines in one channel in a window. 0 is no limit.",
)
FLOOD_WINDOW = Setting(
    HAILO, "HAILO_FLOOD_WINDOW_SECONDS", kinds.integer(1, 3600), "30", "That window, in seconds."
)


SECTIONS = [IN_MAIN, HAILO]
