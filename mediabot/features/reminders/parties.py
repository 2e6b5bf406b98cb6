"""Who a reminder or a zone is for."""

from mediabot.core.calls import Call
from mediabot.core.network import Network
from mediabot.irc.state import User
from mediabot.store.reminders import Party


def of_user(network: Network, user: User) -> Party:
    account = network.bot.logins.account_of(network, user)
    return Party(user.nick, user.key, network.fold(user.account), account.id if account else 0)


def of_caller(call: Call) -> Party:
    if call.user:
        return of_user(call.network, call.user)
    return Party(call.nick, call.network.fold(call.nick), "", call.actor.id)


def same_login(one: Party, other: Party, same_network: bool) -> bool:
    same_services = same_network and "" != one.services == other.services
    return same_services or 0 != one.account_id == other.account_id
