from django.db import models

from programmes.models import Playbook
from reviews.rules.odds.model import Shift


class PlaybookOdds(models.Model):
    """What a playbook's history says of its odds. It can be learnt again, so it may be deleted."""

    playbook = models.OneToOneField(Playbook, models.CASCADE, primary_key=True, related_name="odds")
    learnt_date = models.DateField()
    finished_count = models.PositiveIntegerField()
    holding = models.FloatField()
    winning_back = models.FloatField()
    stretch = models.FloatField()

    class Meta:
        default_permissions = ()
        verbose_name_plural = "playbook odds"

    def __str__(self) -> str:
        return f"{self.playbook} on {self.learnt_date}"

    @property
    def shift(self) -> Shift:
        return Shift(self.holding, self.winning_back, self.stretch)
