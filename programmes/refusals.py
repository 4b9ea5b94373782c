from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models


class Refused(Exception):
    """An action was not carried out. The message gives the cause in the user's words."""


class NotPermitted(Refused, PermissionDenied):
    """The actor has no right to do this. Left uncaught on a page, it is a 403."""


def validate(row: models.Model) -> None:
    """Refuse a row that its fields or constraints would not accept."""
    try:
        row.full_clean()
    except ValidationError as error:
        causes = [
            message if field == "__all__" else f"{field.replace('_', ' ').capitalize()}: {message}"
            for field, messages in error.message_dict.items()
            for message in messages
        ]
        raise Refused(" ".join(causes)) from None
