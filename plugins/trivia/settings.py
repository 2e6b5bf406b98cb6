"""The settings of trivia."""

from mediabot.plugin import Section, Setting, kinds

TRIVIA = Section("plugins.trivia", "The quiz.")
SOURCE = Setting(
    TRIVIA, "SOURCE", kinds.choice("files", "opentdb"), "files", "Where questions come from."
)
QUESTIONS = Setting(
    TRIVIA, "QUESTIONS", kinds.PATH, "", "A question file, or a folder of them, for every channel."
)
SECONDS = Setting(TRIVIA, "SECONDS", kinds.integer(10, 120), "30", "The time for one question.")
OPENTDB_URL = Setting(
    TRIVIA, "OPENTDB_URL", kinds.SERVICE_URL, "https://opentdb.com/api.php", "Open Trivia DB."
)
