from django.core.exceptions import ValidationError
from django.db import models


class Refused(Exception):
    """An action was not carried out. The message gives the cause in the user's words."""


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
