"""Handles the server's messages that update the state and need no other action."""

from collections.abc import Callable

from mediabot.irc.isupport import ModeChange
from mediabot.irc.message import Message
from mediabot.irc.state import State

WHOX_TOKEN = "73"
WHOX_FIELDS = f"%tuhna,{WHOX_TOKEN}"

_LIST_LETTERS = {"367": "b", "348": "e", "346": "I"}


def _names(state: State, message: Message) -> None:
    if channel := state.channel(message.params[-2]):
        state.add_names(channel, message.params[-1])
        # A secret channel is known as such at once: its modes may be asked for much later.
        if letter := {"@": "s", "*": "p"}.get(message.params[-3]):
            channel.modes[letter] = ""


def _who(state: State, message: Message) -> None:
    _, _, ident, host, _, nick = message.params[:6]
    state.sender(f"{nick}!{ident}@{host}")


def _whox(state: State, message: Message) -> None:
    _, token, ident, host, nick, account = message.params[:6]
    if token == WHOX_TOKEN:
        user = state.sender(f"{nick}!{ident}@{host}")
        state.set_account(user, "" if account == "0" else account)


def _channel_modes(state: State, message: Message) -> None:
    if channel := state.channel(message.params[1]):
        channel.modes.clear()
        channel.modes_known = True
        state.apply_modes(channel, state.isupport.parse_modes(message.params[2:]))


def _list_entry(state: State, message: Message) -> None:
    params = message.params
    # Solanum's quiet list names its letter.
    letter, mask = (
        params[2:4] if message.verb == "728" else (_LIST_LETTERS[message.verb], params[2])
    )
    if (channel := state.channel(params[1])) and letter in state.isupport.list_modes:
        state.apply_modes(channel, [ModeChange(True, letter[:1], mask)])


def _topic(state: State, message: Message) -> None:
    if channel := state.channel(message.params[1]):
        channel.topic = message.params[2]


def _account(state: State, message: Message) -> None:
    state.set_account(state.sender(message.source), message.params[0])


def _changed_host(state: State, message: Message) -> None:
    state.set_address(state.sender(message.source), *message.params[:2])


def _own_host(state: State, message: Message) -> None:
    ident, _, host = message.params[1].rpartition("@")
    if ident := ident or state.me.ident:
        state.set_address(state.me, ident, host)


def own_account(state: State, message: Message) -> None:
    state.set_account(state.me, message.params[2] if message.verb == "900" else "")


# By verb: the fewest parameters that make sense, and the update.
UPDATES: dict[str, tuple[int, Callable[[State, Message], None]]] = {
    "324": (3, _channel_modes),
    "332": (3, _topic),
    "346": (3, _list_entry),
    "348": (3, _list_entry),
    "352": (6, _who),
    "353": (3, _names),
    "354": (6, _whox),
    "367": (3, _list_entry),
    "396": (2, _own_host),
    "728": (4, _list_entry),
    "900": (3, own_account),
    "901": (0, own_account),
    "ACCOUNT": (1, _account),
    "CHGHOST": (2, _changed_host),
}
