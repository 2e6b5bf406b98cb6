"""The two expected kinds of failure. Any other exception is a bug."""

from mediabot.i18n import Text


class Refusal(Exception):
    """The user asked for something that cannot be done; the text tells them why."""

    def __init__(
        self, message: Text | str, french: str | None = None, /, context: str = "", **values: object
    ) -> None:
        """Take a message, or what `Text` takes to make one."""
        if isinstance(message, str):
            message = Text(message, french, context=context, **values)
        super().__init__(str(message))
        self.text = message


class Unavailable(Exception):
    """Something outside failed.

    `reason` is a short code for programs. `detail` is for the operator, and holds no secret.
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(detail or reason.replace("_", " "))
        self.reason = reason
