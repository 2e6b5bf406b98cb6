"""The settings of radio."""

from mediabot.plugin import Section, Setting, kinds

# Unlike `SERVICE_URL`, this allows http anywhere: the status is public, and no secret is sent.
_ADDRESS = kinds.matching(r"https?://[^\s/?#@]+(/[^\s?#]*)?", "an http or https URL with no login")

RADIO = Section("plugins.radio", "An Icecast server.")
STATUS_URL = Setting(
    RADIO, "STATUS_URL", _ADDRESS, "http://127.0.0.1:8000", "Where the bot reaches Icecast."
)
PUBLIC_URL = Setting(RADIO, "PUBLIC_URL", _ADDRESS, "", "Where listeners reach it.")
MOUNT = Setting(
    RADIO,
    "MOUNT",
    kinds.matching(r"\S+", "a mount point, such as /radio.mp3"),
    "",
    "The stream that `song` describes. By default, the one with the most listeners.",
)
