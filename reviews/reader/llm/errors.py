"""Why a model gave no answer. A message may be shown to anyone: it quotes no server or key."""


class ModelError(Exception):
    """The message completes the sentence "The language model ..."."""


class ModelDown(ModelError):
    """It may answer if it is tried again."""

    def __init__(self, message: str, *, retry_after_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class ModelMisconfigured(ModelError):
    """No call can succeed until someone mends the settings or the account."""


class CapReached(ModelError):
    """Today's calls are used up."""


class UnusableAnswer(ModelError):
    """This request was rejected, refused or cut short. Another may succeed."""
