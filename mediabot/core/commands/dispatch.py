"""The one path from a typed line to a handler: flood limits, rights, arguments, audit, errors."""

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from mediabot.config.sections import main as settings
from mediabot.core.accounts.rights import ANYONE, CHANNEL_MANAGER, moderator_level
from mediabot.core.commands import arguments
from mediabot.core.commands.arguments import UsageError, a_room, first_word
from mediabot.core.commands.calls import Call
from mediabot.core.commands.registry import Command, Where
from mediabot.core.commands.rules import needs_in
from mediabot.core.commands.unsaved import Unsaved
from mediabot.core.rooms import DID_YOU_MEAN, Room
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.tasks import Flow, Future
from mediabot.store import audit
from mediabot.store.audit import Record
from mediabot.text import fold_accents, nearest

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

log = logging.getLogger(__name__)

WARNING_SECONDS = 30  # Between warnings about one flood.
HINT_SECONDS = 15  # Between answers to unknown commands in one channel.
CHANNEL_STAFF = moderator_level(50)  # A flood must not keep them from dealing with it.

BUG = Text("That failed through a bug of mine.")
_NOT_SAVED = {
    "database_locked": Text("the database is locked"),
    "disk_full": Text("the disk is full"),
    "disk_error": Text("the disk is failing or full"),
    "read_only": Text("the database is read-only"),
    "damaged": Text("the database is damaged"),
    "database_lost": Text("the database was deleted or replaced, so nothing can be saved"),
    "timeout": Text("it took too long"),
    "busy": Text("I am too busy"),
}


class Dispatcher:
    def __init__(self, bot: "Bot") -> None:
        self._bot = bot

    def run(self, call: Call, line: str) -> None:
        """Run a command line, given without its prefix."""
        command, rest = self._bot.commands.find(line, call.origin)
        if command is None:
            self._unknown(call, line)
        elif _is_for_another_bot(call, command):
            return
        elif self._admit_command(call, command):
            self.invoke(call, command, rest)

    def _admit_command(self, call: Call, command: Command) -> bool:
        if command.never_skipped:
            return self.admit_caller(call)
        if not (command.stores and call.origin):
            return self.admit(call)
        if not self.admit_caller(call):
            return False
        if not (admitted := self.admit_answer(call)):
            self._bot.service(Unsaved).note(call.origin, call.nick)
        return admitted

    def admit(self, call: Call) -> bool:
        """Count one request against the flood limits, and tell whether it may go on."""
        if not self.admit_caller(call):
            return False
        if not (admitted := self.admit_answer(call)):
            self._warn_of_flood(call, call.origin)
        return admitted

    def admit_caller(self, call: Call) -> bool:
        """Apply only the limit on one person's commands."""
        config, key = self._bot.config, ("nick", call.caller_key)
        most, window = config[settings.NICKFLOOD_MAX_COMMANDS], config[settings.NICKFLOOD_WINDOW]
        if call.user is None or self._bot.limits.take(key, most, window):
            return True
        self._warn_of_flood(call, call.caller_key)
        return False

    def admit_answer(self, call: Call) -> bool:
        """Apply only the channel's limit, and say nothing if it is reached."""
        config, key = self._bot.config, ("channel", call.origin)
        most, window = config[settings.CHANFLOOD_MAX_COMMANDS], config[settings.CHANFLOOD_WINDOW]
        if call.origin is None or not most or call.has(CHANNEL_STAFF):
            return True
        return self._bot.limits.take(key, most, window)

    def _warn_of_flood(self, call: Call, flooded: object) -> None:
        if self._bot.limits.take(("flood warning", flooded), 1, WARNING_SECONDS):
            call.notice(Text("Too many commands at once: I am skipping some."), private=False)

    def invoke(self, call: Call, command: Command, text: str) -> None:
        if _is_for_another_bot(call, command):
            return
        try:
            values, audited = self._prepare(call, command, text)
            # The record is queued first, so it is saved before the action's own writes.
            if command.needs.privileged:
                details = command.masked(" ".join(audited))
                call.audit_record = self.audit(call, command.name, details)
            flow = command.handler(call, *values)
        except Exception as error:
            self._fail(call, command, error)
        else:
            if flow:
                failed = partial(self._fail, call, command)
                call.expect(self._bot.scope(command.feature).spawn(_finish(flow, failed)))
        self._bot.commands_run[command.feature] += 1

    def audit(
        self, call: Call, action: str, details: str, outcome: str = "done", room: Room | None = None
    ) -> Future[int]:
        room = room or call.subject
        actor, channel = call.author, room.name if room else ""
        at = int(self._bot.now())
        return self.record(Record(at, actor, call.network.name, channel, action, details, outcome))

    def amend(self, call: Call, outcome: str) -> None:
        """Note that a command has turned out badly, and correct its record."""
        call.has_failed = True
        record, call.audit_record = call.audit_record, None
        if record:
            self._bot.scope("core").spawn(self._amend(record, outcome))

    def record(self, record: Record) -> Future[int]:
        """Add to the audit trail. Repeats of a refusal or a failure are counted on one record."""
        written = self._bot.db.write(audit.add, record)

        def keep_in_the_log_instead() -> None:
            if written.error:
                log.warning("not audited (%s): %s", written.error, record)

        written.when_done(keep_in_the_log_instead)
        return written

    def _prepare(self, call: Call, command: Command, text: str) -> tuple[list[Any], list[str]]:
        if command.where is Where.PRIVATE and call.origin:
            line = f"/msg {call.network.state.me.nick} {command.usage}"
            raise Refusal("Send me that in private: {command}", command=line)
        takes_channel = command.where is Where.HERE and not call.origin
        if takes_channel or command.where in {Where.CHANNEL, Where.NAMED}:
            word, rest = first_word(text)
            # Some networks have `+channels`, and `+Flag` must not be taken for one.
            if word.startswith("#") or ((room := call.network.room(word)) and call.may_read(room)):
                call.subject = a_room(call, word)
                text = text if command.where is Where.NAMED else rest
            elif call.subject is None and _lacks_a_channel(call, command):
                raise UsageError
        needs = call.needs_for(command)
        if needs is None:
            raise _switched_off(call, command)
        if needs is not ANYONE:
            if call.is_known and not call.has(needs):
                self.audit(call, command.name, "", "refused")
            call.require(needs)
        chanset = command.chanset
        if chanset and call.subject and not call.subject.has(chanset):
            raise Refusal(
                "That needs +{flag} on the channel. A manager can say: {command}",
                flag=chanset.name,
                command=f"{call.prefix}chanset +{chanset.name}",
            )
        screen = call.subject.screen if call.subject and call.subject is not call.origin else None
        if screen and call.user and all(argument.screened for argument in command.args):
            screen.vet(call.user, text)
        parsed = arguments.parse(call, command.args, text)
        for named in parsed[0]:  # As in `seen ben #lab`, where the channel comes last.
            if isinstance(named, Room) and named is not call.subject:
                _obey_rules(call, command, named)
        if command.cooldown:
            key = ("cooldown", command.name, call.origin or call.caller_key)
            self._bot.limits.require(key, 1, command.cooldown)
        call.needs = needs if needs.privileged else ANYONE
        return parsed

    def _fail(self, call: Call, command: Command, error: Exception) -> None:
        is_callers_fault = isinstance(error, Refusal | UsageError)
        self.amend(call, "refused" if is_callers_fault else "failed")
        if is_callers_fault and command.never_skipped and not self.admit_answer(call):
            self._warn_of_flood(call, call.origin)
        elif isinstance(error, UsageError):
            call.notice(_usage(call, command), private=False)
        elif isinstance(error, Refusal):
            # A refusal to a guest, about the channel where they typed, holds nothing private.
            call.notice(error.text, private=call.is_known or call.subject is not call.origin)
        elif isinstance(error, Unavailable):
            log.warning("%s failed: %s", command.name, error)
            code = error.reason.replace("_", " ")
            cause = _NOT_SAVED.get(error.reason, code)
            call.notice(Text("That failed: {cause}.", cause=cause), private=False)
        else:
            log.error("bug in the command %s", command.name, exc_info=error)
            call.notice(BUG, private=False)

    async def _amend(self, record: Future[int], outcome: str) -> None:
        await self._bot.db.write(audit.set_outcome, await record, outcome)

    def _unknown(self, call: Call, line: str) -> None:
        word, commands, prefix = first_word(line)[0], self._bot.commands, call.prefix
        if commands.subcommands(word):
            if self.admit(call):
                call.notice(group_usage(call, word), private=False)
            return
        if call.origin is None:
            if self.admit(call):
                call.notice(
                    _hint(call, word) or Text("Unknown command. Try {prefix}help", prefix=prefix)
                )
            return
        key = ("hint", call.origin)
        if not call.origin.has(DID_YOU_MEAN) or self._bot.limits.wait(key, 1, HINT_SECONDS):
            return
        if hint := _hint(call, word):  # Else it may be meant for another bot.
            call.notice(hint, private=False)
            self._bot.limits.take(key, 1, HINT_SECONDS)


def _hint(call: Call, word: str) -> Text | None:
    usable = {each.name.split()[0] for each in call.bot.commands if call.may_use(each)}
    hint = nearest(fold_accents(word), usable)
    return Text("Did you mean {prefix}{hint}?", prefix=call.prefix, hint=hint) if hint else None


def _switched_off(call: Call, command: Command) -> Refusal:
    line = f"{call.prefix}enable {command.name}"
    return Refusal("That is switched off there. A manager can say: {command}", command=line)


def _obey_rules(call: Call, command: Command, room: Room) -> None:
    needs = needs_in(command, room)
    if needs is None:
        raise _switched_off(call, command)
    if needs is not command.needs:
        call.require(needs, room)


def _lacks_a_channel(call: Call, command: Command) -> bool:
    """Tell whether a caller who named no channel must name one."""
    if command.where is not Where.NAMED:
        return True
    rooms = call.network.rooms.values()
    return not call.has(command.needs) and any(call.has(command.needs, room) for room in rooms)


def _is_for_another_bot(call: Call, command: Command) -> bool:
    """A channel often switches a command off because another bot has it. Only managers are told."""
    return needs_in(command, call.origin) is None and not call.has(CHANNEL_MANAGER, call.origin)


async def _finish(flow: Flow[None], failed: Callable[[Exception], None]) -> None:
    try:
        await flow
    except Exception as error:
        failed(error)


def group_usage(call: Call, word: str) -> Text:
    usage, more = call.prefix + call.bot.commands.group_usage(word), f"{call.prefix}help {word}"
    return Text("Usage: {usage}. See {command}", usage=usage, command=more)


def _usage(call: Call, command: Command) -> Text:
    usage = call.prefix + command.usage
    if command.where is Where.NAMED and call.subject is None and not call.has(command.needs):
        usage = usage.replace("[#channel]", "<#channel>")
        return Text("Usage: {usage}", usage=usage)
    if call.subject is None and command.where in {Where.HERE, Where.CHANNEL}:
        words = [command.name, "<#channel>", *(argument.usage for argument in command.args)]
        usage = call.prefix + " ".join(words)
    elif command.example != command.name:
        example = call.prefix + command.example
        return Text("Usage: {usage} - Example: {example}", usage=usage, example=example)
    return Text("Usage: {usage}", usage=usage)
