"""The Perl bot's custom commands, and their categories."""

import re

from mediabot import built_in
from mediabot.features.custom import queries, template
from mediabot.importing import community, people
from mediabot.importing.perl import templates
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row
from mediabot.store import search

GENERAL = "General"
RENAMED = "old-"  # Before a name that one of the bot's own commands has.

_ACTION = re.compile(r"(PRIVMSG|ACTION) \S+ (.*\S.*)", re.S)


def bring_over(run: Import, tables: Tables) -> None:
    categories = {}
    for category in tables.rows("PUBLIC_COMMANDS_CATEGORY"):
        name = community.as_name(category["description"]) or GENERAL
        row = Row("PUBLIC_COMMANDS_CATEGORY", category["description"])
        if run.bring(row, _category, run, name, category["description"]) is not None:
            categories[category["id_public_commands_category"]] = name
    declared = (command for feature in built_in.features() for command in feature.commands)
    reserved = {name.split()[0] for each in declared for name in (each.name, *each.aliases)}
    # Commands that must be renamed go last, so that a new name cannot take another command's.
    for old in sorted(tables.rows("PUBLIC_COMMANDS"), key=_has_odd_name):
        category_name = categories.get(old["id_public_commands_category"], GENERAL)
        row = Row("PUBLIC_COMMANDS", old["command"], value=old["action"])
        run.bring(row, _command, run, tables, old, category_name, reserved)


def template_of(run: Import, text: str) -> str:
    text = people.text_of(run, text)
    if (rewritten := templates.translate(text)) != text:
        run.changed("its placeholders were rewritten, so that it answers as it did")
    template.check(rewritten)
    return rewritten


def _has_odd_name(old: Record) -> bool:
    return bool(community.as_name(old["command"]) != old["command"])


def _category(run: Import, name: str, old_name: str) -> None:
    if name != old_name:
        run.changed(f"a category's name is one word, so it is now {name}")
    if search.fold(name) not in {search.fold(each) for each, _ in queries.categories(run.db)}:
        queries.add_category(run.db, name)


def _command(run: Import, tables: Tables, old: Record, category: str, reserved: set[str]) -> None:
    action, name = _ACTION.fullmatch(old["action"]), community.as_name(old["command"])
    if action is None:
        raise Left("it is neither a message nor an action, so it did nothing")
    if not name:
        raise Left("its name has no letter or digit")
    if search.fold(name) in reserved:
        name = RENAMED + name
        run.changed(f"a command of the bot's own has its name, so {RENAMED} was put before it")
    elif name != old["command"]:
        run.changed(f"its name has characters that are not allowed here, so it is now {name}")
    if queries.get(run.db, name):
        raise Left("a custom command of that name is here already")
    if sum(count for _, count in queries.categories(run.db)) >= queries.COMMANDS_MAX:
        raise Left(f"the bot has at most {queries.COMMANDS_MAX} custom commands")
    command = queries.CustomCommand(
        name=name,
        is_action=action[1] == "ACTION",
        category=category,
        template=template_of(run, action[2]),
        owner_id=tables.account_id(old["id_user"]),
        created_at=people.dated(run, old["creation_date"]),
        held=old["active"] == 0,
        hits=old["hits"] or 0,
    )
    queries.put(run.db, command)
