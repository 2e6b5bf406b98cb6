"""Describes a command's declaration, or an account's access, in sentences for users."""

from mediabot.core.accounts.rights import ANYONE
from mediabot.core.bot import Bot
from mediabot.core.commands.registry import Command, Where
from mediabot.i18n import Language, Text, render
from mediabot.store.accounts import Account
from mediabot.text import pack


def conditions(command: Command) -> list[Text]:
    """Return what a command asks of its caller, each as a sentence."""
    found = []
    if command.needs is not ANYONE:
        needs = command.needs.describe()
        found.append(Text("Needs {rights}.", rights=needs))
    if command.where is Where.PRIVATE or command.takes_secret:
        found.append(Text("In private only."))
    if chanset := command.chanset:
        found.append(Text("With +{flag}.", flag=chanset.name))
    return found


def describe(command: Command, prefix: str, language: Language) -> list[str]:
    """Return the syntax and purpose on one line, and the particulars on another."""
    prefix = "" if command.where is Where.PRIVATE or command.takes_secret else prefix
    details = conditions(command)
    if aliases := ", ".join(command.aliases):
        details.append(Text("Also: {aliases}.", aliases=aliases))
    if command.example != command.name:
        example = prefix + command.example
        details.append(Text("Example: {example}", example=example))
    summary = f"{prefix}{command.usage} - {render(command.help, language)}"
    particulars = " ".join(render(detail, language) for detail in details)
    return [summary, particulars] if particulars else [summary]


def describe_access(bot: Bot, account: Account) -> list[Text]:
    snapshot = bot.directory.snapshot
    links = (
        f"{name} ({net})" for (net, name), held in snapshot.links.items() if held == account.id
    )
    levels = (
        f"{channel.name} {channel.levels[account.id]}"
        for channel in snapshot.channels
        if account.id in channel.levels
    )
    return [
        *(Text("Services accounts: {accounts}", accounts=line) for line in pack(links)),
        *(Text("Channels: {channels}", channels=line) for line in pack(levels)),
    ]
