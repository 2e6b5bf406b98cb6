"""The commands that make, change and find custom commands."""

import re
import unicodedata
from collections.abc import Callable

from mediabot.core.calls import Call
from mediabot.core.rights import MASTER
from mediabot.features.custom import feature, template
from mediabot.features.custom.book import Book, preview
from mediabot.i18n import Text, counted
from mediabot.runtime.errors import Refusal
from mediabot.store import custom_commands
from mediabot.store.custom_commands import CustomCommand
from mediabot.text import one_line, pack, plain, shorten, utc_minute

RESULTS = 5
RESULTS_MAX = 20

_NAME = re.compile(r"[^\W_][\w-]{0,63}")


def _a_name(word: str) -> str:
    name = unicodedata.normalize("NFC", word)
    if not _NAME.fullmatch(name):
        raise Refusal(
            "A name is a letter or digit, then up to 63 letters, digits, _ or -.",
            "Un nom est une lettre ou un chiffre, puis au plus 63 lettres, chiffres, _ ou -.",
        )
    return name


def _a_template(text: str) -> str:
    if one_line(text) != text.replace("\t", " ") or not plain(text):
        raise Refusal(
            "The text must have words, and no control code but colours and formatting.",
            "Le texte doit avoir des mots, sans code de contrôle hors couleurs et mise en forme.",
        )
    template.check(text)
    return text


def _existing(custom: CustomCommand | None, name: str) -> CustomCommand:
    if custom is None:
        name = shorten(name, 70)
        raise Refusal(
            f"There is no custom command {name}.", f"Aucune commande personnalisée {name}."
        )
    return custom


async def _edit(
    call: Call,
    name: str,
    edit: Callable[[CustomCommand], CustomCommand | None],
    *,
    owner_only: bool = False,
) -> None:
    actor_id, may_edit_any = call.actor.id, not owner_only or call.has(MASTER)

    def decide(found: CustomCommand | None) -> CustomCommand | None:
        custom = _existing(found, name)
        if not may_edit_any and custom.owner_id != actor_id:
            raise Refusal(
                f"{custom.name} is not yours: that needs a Master.",
                f"{custom.name} n'est pas à vous : il faut pour cela un Master.",
            )
        return edit(custom)

    await call.bot.service(Book).change(name, decide)


async def add(call: Call, word: str, kind: str, category: str, text: str) -> None:
    name, registry = _a_name(word.removeprefix(call.prefix)), call.bot.commands
    namesake = registry.find(name)[0]
    if registry.is_declared(name) or (namesake and namesake.feature != feature.name):
        raise Refusal(f"{name} is one of my own commands.", f"{name} est une de mes commandes.")
    now = int(call.bot.now())
    custom = CustomCommand(name, kind == "action", category, _a_template(text), call.actor.id, now)

    def decide(found: CustomCommand | None) -> CustomCommand:
        if found:
            raise Refusal(
                f"{found.name} already exists. Replace it with modcmd.",
                f"{found.name} existe déjà. Remplacez-la avec modcmd.",
            )
        return custom

    await call.bot.service(Book).change(name, decide)
    call.notice(Text(f"{call.prefix}{name} is ready.", f"{call.prefix}{name} est prête."))


async def modify(call: Call, name: str, kind: str, category: str, text: str) -> None:
    text, is_action = _a_template(text), kind == "action"
    await _edit(
        call,
        name,
        lambda custom: custom._replace(is_action=is_action, category=category, template=text),
        owner_only=True,
    )
    call.notice(Text(f"{name} is changed.", f"{name} est modifiée."))


async def remove(call: Call, name: str) -> None:
    await _edit(call, name, lambda _: None, owner_only=True)
    call.notice(Text(f"{name} is deleted.", f"{name} est supprimée."))


async def hold(call: Call, name: str, state: str | None) -> None:
    held = state != "off"
    if state == "toggle":
        held = not (await _read(call, name)).held
        call.require(call.needs)
    await _edit(call, name, lambda custom: custom._replace(held=held))
    if held:
        call.notice(Text(f"{name} is suspended.", f"{name} est suspendue."))
    else:
        call.notice(Text(f"{name} is back in use.", f"{name} est rétablie."))


async def add_category(call: Call, word: str) -> None:
    name = _a_name(word)
    await call.db.write(custom_commands.add_category, name)
    call.notice(Text(f"The category {name} is ready.", f"La catégorie {name} est prête."))


async def change_category(call: Call, category: str, name: str) -> None:
    await _edit(call, name, lambda custom: custom._replace(category=category))
    call.notice(Text(f"{name} is now in {category}.", f"{name} est désormais dans {category}."))


async def _read(call: Call, name: str) -> CustomCommand:
    return _existing(await call.db.read(custom_commands.get, name.removeprefix(call.prefix)), name)


async def test(call: Call, name: str, arguments: str | None) -> None:
    text = preview(await _read(call, name), call, arguments)
    call.notice(text if text.strip() else Text("(It says nothing.)", "(Elle ne dit rien.)"))


async def show(call: Call, name: str) -> None:
    custom = await _read(call, name)
    owner = call.bot.directory.accounts.get(custom.owner_id or 0)
    details: list[Text | str] = [
        "action" if custom.is_action else "message",
        custom.category,
        *([Text(f"by {owner.name}", f"par {owner.name}")] if owner else []),
        utc_minute(custom.created_at),
        counted(custom.hits, Text("use", "utilisation"), Text("uses", "utilisations")),
        *([Text("suspended", "suspendue")] if custom.held else []),
    ]
    call.notice(f"{custom.name} [{', '.join(map(call.render, details))}] {custom.template}")


async def search(call: Call, words: str) -> None:
    start, _, last = words.rpartition(" ")
    limit = RESULTS
    if start and last.isdecimal() and 1 <= int(last) <= RESULTS_MAX:
        words, limit = start, int(last)
    found = await call.db.read(custom_commands.page, limit + 1, words=words)
    items = [f"\x02{each.name}\x02 {shorten(plain(each.template), 60)}" for each in found[:limit]]
    if found[limit:]:
        items.append(call.render(Text("and others", "entre autres")))
    nothing = Text("No custom command has those words.", "Aucune commande ne contient ces mots.")
    call.page(pack(items, " | ") or [nothing], private=True)


async def count(call: Call, category: str | None) -> None:
    if category:
        items = await call.db.read(custom_commands.names_in, category)
    else:
        items = [
            f"{name} ({size})" for name, size in await call.db.read(custom_commands.categories)
        ]
    call.page(pack(items) or [Text("That category is empty.", "Catégorie vide.")], private=True)


def list_placeholders(call: Call) -> None:
    call.notice(
        Text(
            "%n arguments, else caller | %args% arguments | %target% first argument, else caller | "
            "%1 to %9 | %N %nick% caller | %c %channel% | %command%, %s with spaces for _ | "
            "%r %R random members | %date% %time% | %% a percent sign",
            "%n arguments, sinon l'appelant | %args% arguments | %target% premier argument, sinon "
            "l'appelant | %1 à %9 | %N %nick% l'appelant | %c %channel% | %command%, %s sans les _ "
            "| %r %R membres au hasard | %date% %time% | %% le signe pour cent",
        )
    )
    call.notice(
        Text(
            "At random: %rand{1,6} | %choose{x|y} | %d 1-10, %dd 10-99, %ddd 100-999 | %yesno% | "
            "%on oui/non | %bool% %b %B true/false",
            "Au hasard : %rand{1,6} | %choose{x|y} | %d 1-10, %dd 10-99, %ddd 100-999 | %yesno% "
            "%on oui/non | %bool% %b %B true/false",
        )
    )
