"""What the staff's tools store."""

from mediabot.plugin import ChannelRows, Kept, Noun, Table

TABLES = (
    Table(
        "person_record",
        "Staff's notes on people, and their warnings, kicks and bans: nick, `user@host`, services "
        "account, author and text.",
        "A sanction for a year, a note for two years or until `delnote`.",
        person=Kept("Nobody may erase the staff's record of them."),
        channel=ChannelRows(),
        noun=Noun("staff record", "staff records"),
    ),
    Table(
        "alert",
        "Reports with their authors, and automatic actions with each `nick!user@host` concerned.",
        "30 days, and the newest 500 of each of the two in a channel.",
        person=Kept("Nobody may erase the staff's record of them."),
        channel=ChannelRows(),
        noun=Noun("alert", "alerts"),
    ),
    Table(
        "staff_channel",
        "Which channel hears each channel's alerts.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
)
