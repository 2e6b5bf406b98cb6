"""The settings of onthisday. Hours are those of each channel's time zone."""

from mediabot.plugin import Section, Setting, kinds

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

ON_THIS_DAY = Section("plugins.onthisday", "Looking back over the log.")
DIGEST_HOUR = Setting(
    ON_THIS_DAY, "DIGEST_HOUR", kinds.integer(0, 23), "12", "When +OnThisDayDigest posts."
)
REPORT_HOUR = Setting(
    ON_THIS_DAY, "REPORT_HOUR", kinds.integer(0, 23), "0", "When the reports are posted."
)
REPORT_DAY = Setting(
    ON_THIS_DAY, "REPORT_DAY", kinds.choice(*WEEKDAYS), "monday", "The day of +WeeklyReport."
)
