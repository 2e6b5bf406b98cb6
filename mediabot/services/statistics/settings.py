"""`[network_stats]`."""

from collections.abc import Iterator
from typing import Any

from mediabot.config.kinds import FLAG, PATH, SERVICE_URL, matching
from mediabot.config.schema import UNNAMED, Config, Section, Setting
from mediabot.config.sections.connection import CONNECTION

INGEST_PATH = "/network-stats-api/ingest/"

LABEL = matching(r"[^\x00-\x1f\x7f]{1,80}", "text of at most 80 characters")
Faults = Iterator[tuple[Setting[Any], str]]

NETWORK_STATS = Section(
    "network_stats",
    "Keep 90 days of each network's LUSERS counts. ENABLED holds for every network; the other "
    "keys are for [connection], or else the first network. [network_stats.NAME] sets any of "
    "them for [connection.NAME].",
    repeated=True,
)
ENABLED = Setting(NETWORK_STATS, "ENABLED", FLAG, "0", "Poll, and keep the history.", switch=True)
NETWORK_LABEL = Setting(
    NETWORK_STATS, "LABEL", LABEL, "", "The network's name. By default, the one its server gives."
)
OUTPUT_FILE = Setting(
    NETWORK_STATS,
    "OUTPUT_FILE",
    PATH,
    "",
    "Where the latest snapshot goes. By default network-stats.json in DATA_DIR, or "
    "network-stats.NAME.json for a further network.",
)
PUBLISH_URL = Setting(
    NETWORK_STATS,
    "PUBLISH_URL",
    SERVICE_URL,
    "",
    f"Send snapshots to this hub address, which ends in {INGEST_PATH}SLUG.",
)
PUBLISH_TOKEN = Setting(
    NETWORK_STATS,
    "PUBLISH_TOKEN",
    matching(r"[A-Za-z0-9_-]{40,128}", "the hub's token: 40 to 128 letters, digits, - and _"),
    "",
    "The stream's token, from `mediabot setup hub`.",
    secret=True,
)
PUBLISH_CA_FILE = Setting(
    NETWORK_STATS, "PUBLISH_CA_FILE", PATH, "", "Trust these certificates instead of the system's."
)


def first_network(config: Config) -> str:
    """Name the network that a plain `[network_stats]` is about."""
    names = [name or UNNAMED for section, name in config.blocks if section == CONNECTION]
    return UNNAMED if UNNAMED in names or not names else names[0]


def observed_networks(config: Config) -> dict[str, Config]:
    """Return the `[network_stats]` settings of each network whose counts are kept."""
    first, views = first_network(config), {}
    unset = {
        each: each.kind.read("", "") for each in NETWORK_STATS.settings.values() if not each.default
    }
    for name in config.each(CONNECTION):
        own = config.blocks.get((NETWORK_STATS, name), {})
        view = config.with_values({**({} if name == first else unset), **own})
        if view[ENABLED]:
            views[name] = view
    return views


def own_name(view: Config, section: Section) -> str:
    """Return the `.NAME` of the section that a rule is checking, or "" if it has none."""
    own = view.blocks[section, ""]
    return next((name for (_, name), block in view.blocks.items() if name and block is own), "")


@NETWORK_STATS.rule
def _can_publish(config: Config) -> Faults:
    name = own_name(config, NETWORK_STATS)
    if name and (CONNECTION, name) not in config.blocks:
        yield ENABLED, f"there is no [connection.{name}] for this section"
    if bool(config[PUBLISH_URL]) != bool(config[PUBLISH_TOKEN]):
        yield PUBLISH_URL, "it goes together with PUBLISH_TOKEN"
