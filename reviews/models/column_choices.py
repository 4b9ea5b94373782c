from django.db import models


class ColumnChoice(models.Model):
    """What someone said that a sheet's columns hold, for the next file with the same headers."""

    # A digest, so that nothing is kept of a file but the headers that were chosen.
    headers = models.CharField(max_length=64, unique=True)
    # By header, a field or "ignore".
    columns = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return ", ".join(self.columns)
