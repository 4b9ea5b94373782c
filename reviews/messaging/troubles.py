"""Why a message did not go, sorted by what should be done about it."""


class Trouble(Exception):
    """A try failed, and is made again. The message is a clause for staff; `code` the server's."""

    def __init__(self, cause: str, code: str = "") -> None:
        super().__init__(f"{cause} ({code})" if code else cause)
        self.code = code


class RateLimited(Trouble):
    def __init__(self, seconds: int, server: str = "Slack") -> None:
        super().__init__(f"{server} asked for a pause")
        self.seconds = seconds


class NotConnected(Trouble):
    """The request never left."""


class NoClearAnswer(Trouble):
    """The server may or may not have acted on the request."""


class BadRecipient(Trouble):
    """This channel cannot reach them, though another may."""


class Denied(Trouble):
    """The server gives this answer both for one conversation and for them all."""


class NeedsOperator(Trouble):
    """Nothing can go by this channel until someone mends its settings."""


class Rejected(Trouble):
    """The server will not take this request as it stands."""
