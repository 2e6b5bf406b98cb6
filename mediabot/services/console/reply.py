"""What the bot sends back on its control socket."""

from typing import NamedTuple

from mediabot.i18n import Language


class Reply(NamedTuple):
    status: int  # As in HTTP. 401 asks for a login, and 303 for the same page again.
    text: str = ""  # Plain text: a command's answers, or why there is no page.
    title: str = ""  # HTML, like `body`.
    body: str = ""
    language: Language = ""
    session: str = ""  # A new session's token.
