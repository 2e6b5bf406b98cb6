"""Tells a command that is addressed to the bot by nick from a sentence that begins like one.

`mediabot: seen bob` is a command, and `mediabot: seen any good films?` is a question. In doubt, it
is a question: the prefix always makes a command.
"""

import re

from mediabot.core.commands import arguments
from mediabot.core.commands.arguments import Phrase, Rest, UsageError, first_word
from mediabot.core.commands.calls import Call
from mediabot.core.commands.registry import Command, Where
from mediabot.runtime.errors import Refusal
from mediabot.text import fold_accents

# After a command's name, one of these words makes a sentence, as in `tell me about owls`.
_SENTENCE_WORDS = """
a about all an and any anyone anything are as at between but by can did do does for from has have
her him his how i if in is isn't it like me my not of on or our out please should some something
than that the their them these they this those to up us was we were what when where whether which
who why will with would yet you your yourself
again down enough everybody everyone everything here now off over there too
a au aux avec ca ce ces cette comment dans de des donc du en entre est et il je la le les lui ma
mes moi mon ne nous ou par pas pour pourquoi quand que quel quelle quelque qui quoi si sont sur toi
ton tu un une vous
"""


def command_in(call: Call, words: str, *, is_marked: bool) -> str | None:
    """Return the command line that the words after the bot's nick make, if they make one.

    `is_marked` says that a colon or a comma followed the nick. Without one, the words may be talk
    about the bot rather than to it.
    """
    line = words.rstrip(" ?!.") if len(words.split()) <= 2 else words
    command, rest = call.bot.commands.find(line, call.origin)
    # `mediabot, die` may be a joke, and `mediabot: login problems again` is no login.
    if command is None or command.is_about_an_account_or_the_bot:
        return None
    if command.essential and command.needs.privileged:
        return None
    free_text = any(isinstance(argument, Rest) for argument in command.args)
    if free_text and line is not words:
        rest = call.bot.commands.find(words, call.origin)[1] if rest else ""
        line = words if rest else line
    count = len(rest.split())
    if not is_marked and (count > 1 or (count and free_text)):
        return None
    if not is_marked and rest.isalpha() and not call.network.state.user(rest):
        return None  # `mediabot seen worse`
    takes_any_word = count == 1 and free_text and len(command.args) == 1  # `act normal`
    if (count > 1 or takes_any_word) and not call.may_use(command):
        return None
    if _reads_as_a_sentence(command, rest):
        return None
    return line if _fits(call, command, rest) else None


def _reads_as_a_sentence(command: Command, rest: str) -> bool:
    example = command.example.removeprefix(command.name).strip()
    if example.endswith("?"):  # Its argument is a question.
        return False
    word = fold_accents(first_word(rest)[0]).rstrip(",")
    is_own_word = word in command.usage.replace("|", " ").replace(">", " ").split()
    is_own_word = is_own_word or (word == "moi" and "|me>" in command.usage)
    is_elided = word[1:2] in {"'", "’"} or word[:3] in {"qu'", "qu’"}
    return rest.endswith("?") or (
        not is_own_word and (word in _SENTENCE_WORDS.split() or is_elided)
    )


def _fits(call: Call, command: Command, rest: str) -> bool:
    if command.where is Where.CHANNEL and rest.startswith("#"):
        rest = first_word(rest)[1]
    usage = command.usage
    if "<" not in usage and any(isinstance(argument, Phrase) for argument in command.args):
        # Its handler reads these words itself. All are optional, so its usage shows their forms.
        keywords = re.findall(r"\w+", usage)
        return all(word.lower() in keywords or not word.isalpha() for word in rest.split())
    try:
        arguments.parse(call, command.args, rest)
    except UsageError:
        return False
    except Refusal:  # The words have the command's shape, so its refusal is the best answer.
        return len(rest.split()) <= len(command.args)
    return True
