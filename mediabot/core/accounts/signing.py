"""Signs a stored row with what is proven of its author at this instant."""

from mediabot.core.commands.calls import Call
from mediabot.core.network.network import Network
from mediabot.irc.state import User
from mediabot.store.signatures import Signature


def signature_of(network: Network, user: User) -> Signature:
    account = network.bot.logins.account_of(network, user)
    return Signature(user.nick, user.key, network.fold(user.account), account.id if account else 0)


def callers_signature(call: Call) -> Signature:
    if call.user:
        return signature_of(call.network, call.user)
    return Signature(call.nick, call.network.fold(call.nick), "", call.actor.id)
