"""What messages and reminders store."""

from functools import partial

from mediabot.plugin import ChannelRows, Condition, Erased, Noun, Person, Table

_ON_NETWORK = "network = ?"


def _from_or_for(person: Person) -> Condition:
    sent, senders = person.rows("sender_key", "sender_services", "sender_account", _ON_NETWORK)
    due, targets = person.rows("target_key", "target_services", "target_account", _ON_NETWORK)
    return f"({sent} OR {due})", senders + targets


TABLES = (
    Table(
        "reminder",
        "Messages and reminders, with their sender, the sender's `user@host` and the recipient.",
        "Until delivered or cancelled, or a year overdue. A repeating one stays.",
        person=Erased(_from_or_for),
        channel=ChannelRows(private="true"),
        noun=Noun("reminder", "reminders"),
    ),
    Table(
        "zone",
        "People's time zones.",
        "Until changed.",
        person=Erased(partial(Person.rows, on_network=_ON_NETWORK)),
        channel=None,
        noun=Noun("time zone", "time zones"),
    ),
)
