"""Which commands an alias may stand for.

An alias runs with the rights of whoever types it, who may not know what it does. So it may not act
on an account, the whole bot, another channel, or its own channel's rights and settings.
"""

from mediabot.plugin import Call, Command, Refusal, Where, command_rules, first_word, shorten


def require_harmless(call: Call, command: Command, fixed_words: str) -> None:
    needs = command.needs
    if not command.is_reserved:
        level = needs.channel_level or 0
        is_managing = level >= command_rules.MANAGING_LEVEL and not needs.may_be_lowered
        is_harmless = not is_managing and not (fixed_words and command.where is Where.NAMED)
    else:
        is_harmless = needs.level is None and command.where is not Where.PRIVATE and not fixed_words
    if not is_harmless or command.hides_something:
        raise Refusal(
            "An alias cannot do that: {name} concerns accounts, rights or settings.",
            name=command.name,
        )
    rooms = map(call.network.room, fixed_words.split())
    if needs.privileged and any(room and room is not call.room for room in rooms):
        raise Refusal("An alias cannot act on another channel.")


def unknown_target(line: str) -> Refusal:
    word = shorten(first_word(line)[0], 70)
    return Refusal("An alias must stand for a command, and {word} is not one.", word=word)
