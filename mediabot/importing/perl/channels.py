"""The Perl bot's channels: their flags, members, bans and ignores, and Hailo's settings."""

from collections import defaultdict

from mediabot.features.talkers import queries as hailo
from mediabot.importing import people, plugins
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row
from mediabot.store import languages

CHATTER_DOUBT_PERCENT = 50

# These send talk to an AI provider. The owner decides that anew, for this bot.
_THIRD_PARTY = {"chatgpt": "MetaAI", "claude": "MetaAI", "metaai": "MetaAI"}
_THIRD_PARTY |= {"wit": "Wit", "spark": "Spark"}
# By the old flag's name: the plugin that now has it, and the new flags' names.
_OF_PLUGINS = {
    "weather": ("weather", {"Weather"}),
    "onthisday": ("onthisday", {"OnThisDay"}),
    "onthisdaydigest": ("onthisday", {"OnThisDayDigest"}),
    "channelreport": ("onthisday", {"DailyReport", "WeeklyReport"}),
}
_AUTOMODES = {"OP": "o", "VOICE": "v"}


def bring_over(run: Import, tables: Tables) -> None:
    flags = _Flags(run, tables)
    for channel in tables.rows("CHANNEL"):
        old_id, name = channel["id_channel"], channel["name"] or ""
        tables.channel_names[old_id] = name
        row = Row("CHANNEL", name, (old_id, name))
        number = run.bring(row, _channel, run, channel, flags.off_in(old_id))
        if number and people.still_here(run, "channel", number):
            tables.channels[old_id] = number
    flags.bring_over()
    for member in tables.rows("USER_CHANNEL", "level DESC"):
        who = tables.accounts.get(member["id_user"])
        name = who.nick if who else f"account {member['id_user']}"
        label = f"{name} in {tables.place(member['id_channel'])}"
        row = Row("USER_CHANNEL", label, (member["id_user"], member["id_channel"]), member["level"])
        run.bring(row, _member, run, tables, member)
    for ban in tables.rows("CHANNEL_BAN"):
        label = f"{ban['mask']} in {tables.place(ban['id_channel'])}"
        row = Row("CHANNEL_BAN", label, (ban["id_channel_ban"], label), ban["active"])
        run.bring(row, _ban, run, tables, ban)
    for ignore in tables.rows("IGNORES"):
        label = f"{ignore['hostmask']} in {tables.place(ignore['id_channel'])}"
        run.bring(Row("IGNORES", label), _ignore, run, tables, ignore)
    for ratio in tables.rows("HAILO_CHANNEL"):
        row = Row("HAILO_CHANNEL", tables.place(ratio["id_channel"]), value=ratio["ratio"])
        run.bring(row, _chatter, run, tables, ratio)
    for excluded in tables.rows("HAILO_EXCLUSION_NICK"):
        row = Row("HAILO_EXCLUSION_NICK", excluded["nick"])
        run.bring(row, hailo.ignore, run.db, run.network, run.fold(excluded["nick"]))


def _channel(run: Import, channel: Record, flags_off: list[str]) -> int:
    name, description = channel["name"] or "", channel["description"] or ""
    if description == "console":
        run.changed("it was the console channel, and gets no reports here")
    number = people.channel(
        run,
        name,
        channel["creation_date"],
        auto_join=bool(channel["auto_join"]) or description == "console",
        description=description,
        key=channel["key"] or "",
        modes=channel["chanmode"] or "",
    )
    people.set_flags(run, number, dict.fromkeys(flags_off, False))
    return number


class _Flags:
    """The Perl bot's flags. A row means on and no row means off, whatever this bot's default."""

    def __init__(self, run: Import, tables: Tables) -> None:
        self._run, self._tables = run, tables
        self._ours = {name: [flag] for name, flag in people.known_flags().items()}
        for name, (plugin_name, names) in _OF_PLUGINS.items():
            if plugin := plugins.shipped(plugin_name):
                self._ours[name] = [flag for flag in plugin.chansets if flag.name in names]
        self._names = {r["id_chanset_list"]: r["chanset"] for r in tables.rows("CHANSET_LIST")}
        self._on: dict[int, set[str]] = defaultdict(set)
        for row in tables.rows("CHANNEL_SET"):
            self._on[row["id_channel"]].add(self._names.get(row["id_chanset_list"], "").lower())
        self._ratios = {row["id_channel"]: row["ratio"] for row in tables.rows("HAILO_CHANNEL")}

    def off_in(self, old_id: int) -> list[str]:
        listed = {name.lower() for name in self._names.values()}
        off = (listed - self._on[old_id]) & self._ours.keys()
        return [flag.name for name in off for flag in self._ours[name] if flag.default]

    def bring_over(self) -> None:
        for flag in self._tables.rows("CHANNEL_SET"):
            old_id = flag["id_channel"]
            name = self._names.get(flag["id_chanset_list"], f"flag {flag['id_chanset_list']}")
            row = Row("CHANNEL_SET", f"{self._tables.place(old_id)} +{name}")
            self._run.bring(row, self._set, old_id, name.lower())

    def _set(self, old_id: int, name: str) -> None:
        run, channel_id = self._run, self._tables.channel(old_id)
        is_chatty = self._ratios.get(old_id, 0) > CHATTER_DOUBT_PERCENT
        if ours := _THIRD_PARTY.get(name):
            run.changed(f"it sends talk to a third party, so it is off until you set +{ours}")
        elif name == "langes":
            if "langfr" in self._on[old_id] or channel_id in languages.of_channels(run.db):
                raise Left("the channel has another language")
            languages.set_for_channel(run.db, channel_id, "es")
            run.changed("it is now `chanlang es`")
        elif not self._ours.get(name):
            raise Left("this bot has no such flag")
        elif name == "hailochatter" and "hailo" in self._on[old_id] and is_chatty:
            run.changed("it is off until you have checked the channel's `hailo_chatter`")
        else:
            people.set_flags(run, channel_id, {flag.name: True for flag in self._ours[name]})
            if name in _OF_PLUGINS:
                plugins.note_if_off(run, _OF_PLUGINS[name][0])
            if name == "hailo":
                run.changed("its brain was not in the database, and starts empty")


def _member(run: Import, tables: Tables, member: Record) -> None:
    channel_id = tables.channel(member["id_channel"])
    if not (account_id := tables.account_id(member["id_user"])):
        raise Left("its account is gone, or did not come over")
    automode = _AUTOMODES.get((member["automode"] or "").upper(), "")
    if automode or member["greet"]:
        run.changed("an automode or a greeting now waits for a login")
    people.member(run, channel_id, account_id, member["level"], automode, member["greet"] or "")


def _ban(run: Import, tables: Tables, ban: Record) -> None:
    if not ban["active"]:
        raise Left("it was lifted")
    author = tables.accounts.get(ban["created_by"])
    people.ban(
        run,
        tables.channel(ban["id_channel"]),
        ban["mask"],
        level=ban["ban_level"],
        reason=ban["reason"] or "",
        set_by=author.nick if author else ban["created_by_nick"] or "",
        set_at=ban["created_at"],
        ends_at=ban["expires_at"],
    )


def _ignore(run: Import, tables: Tables, ignore: Record) -> None:
    old_id = ignore["id_channel"]
    people.ignore(run, tables.channel(old_id) if old_id else None, ignore["hostmask"])
    run.changed("it may have had no effect there, and has here")


def _chatter(run: Import, tables: Tables, ratio: Record) -> None:
    channel_id, percent = tables.channel(ratio["id_channel"]), ratio["ratio"]
    if not 0 <= percent <= 100:
        raise Left("it is not a percentage")
    if channel_id in hailo.preferences(run.db).percents:
        raise Left("the channel has its own percentage here")
    if percent > CHATTER_DOUBT_PERCENT:
        run.report.notes.append(
            f"{tables.place(ratio['id_channel'])} has `hailo_chatter {percent}`. If that was set "
            f"before July 2026, it meant {100 - percent}%."
        )
    hailo.set_chatter(run.db, channel_id, percent)
