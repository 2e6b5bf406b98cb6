"""People and their own accounts: claiming one, logging in, passwords, services accounts."""

import logging
from sqlite3 import Connection

from mediabot.plugin import (
    LOGIN,
    VISITOR_SECONDS,
    Account,
    Bot,
    Call,
    Feature,
    Origin,
    Refusal,
    Secret,
    ServicesAccount,
    Text,
    User,
    Where,
    Word,
    account_queries,
    audit,
    describe_access,
    events,
    pack,
    passwords,
)
from mediabot.services.core_storage import addresses

log = logging.getLogger(__name__)

LOGIN_CHECK_SECONDS = 60
ADDRESS_CHECK_SECONDS = 6 * 3600

feature = Feature("login", Text("your account"))


@feature.on(events.Started)
def offer_first_owner_code(bot: Bot, _: events.Started) -> None:
    if not bot.directory.accounts:
        log.warning(
            "no account exists yet. To become the Owner, send the bot in private: "
            "register <user> <password> %s",
            bot.logins.first_owner_code,
        )


@feature.every(LOGIN_CHECK_SECONDS)
def expire_logins(bot: Bot) -> None:
    bot.logins.expire()


@feature.every(ADDRESS_CHECK_SECONDS)
async def expire_addresses(bot: Bot) -> None:
    await bot.db.write(addresses.expire, bot.now())


@feature.on_verb("303", "731")
def hear_who_is_online(bot: Bot, event: events.Received) -> None:
    bot.logins.hear_who_is_online(event)


def _client(call: Call) -> User:
    if call.user is None:
        raise Refusal("That works on IRC only.")
    return call.user


def _origin(call: Call) -> Origin:
    if user := call.user:
        return Origin(call.front_end, f"{user.ident}@{user.host}", call.network.name, user.nick)
    return Origin(call.front_end, f"the session of {call.nick}")


def _begin(call: Call, account: Account, action: str) -> None:
    user = _client(call)
    call.bot.logins.begin(call.network, user, account)
    call.bot.dispatcher.audit(call, action, user.source)
    name, level, minutes = account.name, account.level.label, VISITOR_SECONDS // 60
    call.notice(Text("You are logged in as {name} ({level}).", name=name, level=level))
    if not user.channels:
        call.notice(
            Text(
                "Join one of my channels within {minutes} minutes to stay logged in.",
                minutes=minutes,
            )
        )


@feature.command(
    "register",
    Text("Claim an account with its one-time code: the first Owner's is in the bot's log."),
    example="register ann correct-horse 5d41402abc4b2a76",
    args=[Word("user"), Secret("password"), Secret("code")],
    where=Where.PRIVATE,
)
async def register(call: Call, name: str, password: str, code: str) -> None:
    with call.bot.logins.following(call.network, _client(call)):
        account = await _claim(call, name, password, code)
        call.bot.logins.remember(account, _origin(call))
        _begin(call, account, "register")


async def _claim(call: Call, name: str, password: str, code: str) -> Account:
    bot, user, origin = call.bot, _client(call), _origin(call)
    wrong = Refusal("Wrong name or code.")
    account_queries.check_name(name)
    passwords.check_strength(password)
    await bot.directory.refresh()
    if not bot.directory.accounts:
        bot.logins.attempts.end(bot.logins.attempts.begin(name, origin), proven=False)
        if not passwords.same(code, bot.logins.first_owner_code):
            bot.logins.record_failure(name, origin)
            raise wrong
        hashed = await bot.logins.hash(password)
        number = await bot.directory.change(
            account_queries.add_first_owner, name, bot.now(), hashed
        )
        bot.logins.first_owner_code = passwords.new_code()
    else:
        account = bot.directory.account_named(name)
        matches = call.network.state.isupport.matches
        is_open = (
            account and account.claim_until > bot.now() and matches(account.claim_mask, user.source)
        )
        stored = account.claim_code if account and is_open else ""
        if not await bot.logins.proves(code, stored, name, origin) or account is None:
            raise wrong
        hashed = await bot.logins.hash(password)
        await bot.directory.change(account_queries.change_password, account, hashed)
        number = account.id
    return bot.directory.accounts[number]._replace(password=hashed)


@feature.command(
    "login",
    Text("Log in to your account."),
    example="login ann correct-horse",
    args=[Word("user"), Secret("password")],
    where=Where.PRIVATE,
)
async def login(call: Call, name: str, password: str) -> None:
    logins, user = call.bot.logins, _client(call)
    with logins.following(call.network, user):
        _begin(call, await logins.authenticate(name, password, _origin(call)), "login")


@feature.command("logout", Text("Log out."), needs=LOGIN, essential=True)
def logout(call: Call) -> None:
    call.bot.logins.end(_client(call))
    if call.account:
        raise Refusal("Your services account still identifies you; `unlink` ends that.")
    call.notice(Text("You are logged out."))


@feature.command(
    "pass",
    Text(
        "Change your password. Your other logins end, and so do links to other services accounts."
    ),
    example="pass correct-horse battery-staple",
    args=[Secret("old"), Secret("new")],
    needs=LOGIN,
    where=Where.PRIVATE,
)
async def change_password(call: Call, old: str, new: str) -> None:
    bot = call.bot
    passwords.check_strength(new)
    account = await bot.logins.authenticate(call.actor.name, old, _origin(call))
    hashed = await bot.logins.hash(new)
    bot.dispatcher.audit(call, "pass", "")
    in_use = call.network.name, call.services
    unlinked = await bot.directory.change(account_queries.replace_password, account, hashed, in_use)
    call.notice(Text("Your password is changed."))
    if unlinked:
        call.notice(
            Text(
                "These services accounts no longer log you in: {links}. If one is yours, log in "
                "from it and send `link` again.",
                links=unlinked,
            )
        )
    if links := account_queries.links_of(bot.directory.snapshot.links, account.id):
        call.notice(
            Text(
                "These services accounts still log you in: {links}. Send `unlink` on a network to "
                "end its link.",
                links=links,
            )
        )
    if call.user:
        bot.logins.begin(call.network, call.user, account._replace(password=hashed))


@feature.command("whoami", Text("Show your account."), essential=True)
def whoami(call: Call) -> None:
    account = call.account
    rooms, name = call.network.rooms.values(), ServicesAccount(call.services).name
    levels = ((room.name, room.registration.levels.get(call.services)) for room in rooms)
    by_services = [
        Text("As {name}: {channels}", name=name, channels=line)
        for line in pack(f"{channel} {level}" for channel, level in levels if level is not None)
    ]
    if account is None:
        if not by_services:
            raise Refusal("You are not logged in.")
        call.page(by_services, private=True)
        return
    who = f"{account.name} ({account.level.label})"
    call.page(
        [
            Text("You are {account}.", account=who),
            *describe_access(call.bot, account),
            *by_services,
        ],
        private=True,
    )


@feature.command(
    "link",
    Text(
        "Let your present services account log you in from now on, on this network. Give your "
        "password for this bot."
    ),
    example="link correct-horse",
    args=[Secret("password")],
    needs=LOGIN,
    where=Where.PRIVATE,
)
async def link(call: Call, password: str) -> None:
    user, network = _client(call), call.network
    if not (services := user.account):
        raise Refusal(
            "The server shows me no services account for you. Identify to services first."
        )
    account = await call.bot.logins.authenticate(call.actor.name, password, _origin(call))

    def save(db: Connection) -> None:
        account_queries.require_unchanged(db, account)
        account_queries.link(db, network.name, network.fold(services), account.id)

    call.bot.dispatcher.audit(call, "link", services)
    await call.change(save)
    call.notice(Text("The services account {services} now logs you in.", services=services))


@feature.command("unlink", Text("Undo `link` on this network."), needs=LOGIN, essential=True)
async def unlink(call: Call) -> None:
    # Build the audit record first, since unlinking may log the caller out.
    record = audit.Record(int(call.bot.now()), call.actor.name, call.network.name, "", "unlink")
    if not await call.change(account_queries.unlink, call.network.name, call.actor.id):
        raise Refusal("No services account is linked.")
    call.bot.dispatcher.record(record)
    call.notice(Text("The link is removed."))
