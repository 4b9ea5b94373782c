from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower

from programmes.time_zones import validate_time_zone


class Firm(models.Model):
    """A contractor, a supplier or any other employer of people on file."""

    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="one_firm_per_name",
                violation_error_message="There is already a firm with this name.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Person(models.Model):
    """Someone who owns tasks, manages programmes or writes notes. They need not have a login."""

    name = models.CharField(max_length=200, db_index=True)
    email = models.EmailField(blank=True)
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="person",
        verbose_name="login",
    )
    firm = models.ForeignKey(Firm, models.PROTECT, null=True, blank=True, related_name="people")
    deputy = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="deputy_for"
    )
    slack_id = models.CharField(
        "Slack id", max_length=40, blank=True, help_text="Found by email when first needed."
    )
    prefers_email = models.BooleanField(
        default=False, help_text="Otherwise they get email only if Slack cannot reach them."
    )
    # Their links are signed with it, so adding one ends every link that has been sent.
    link_version = models.PositiveIntegerField(default=0, editable=False)
    time_zone = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text="For working hours. Leave empty for the site's own.",
    )
    work_start_time = models.TimeField(
        "works from", null=True, blank=True, help_text="Leave empty to be told at any hour."
    )
    work_end_time = models.TimeField("works until", null=True, blank=True)
    is_active = models.BooleanField("still here", default=True)

    class Meta:
        ordering = ["name", "pk"]
        verbose_name_plural = "people"
        constraints = [
            models.UniqueConstraint(
                Lower("email"),
                condition=~Q(email=""),
                name="one_person_per_email",
                violation_error_message="Someone else already has this email.",
            ),
            models.UniqueConstraint(
                fields=["slack_id"], condition=~Q(slack_id=""), name="one_person_per_slack_id"
            ),
            models.CheckConstraint(
                condition=~Q(deputy=F("pk")),
                name="deputy_is_someone_else",
                violation_error_message="Nobody can be their own deputy.",
            ),
            models.CheckConstraint(
                condition=Q(work_start_time__isnull=True, work_end_time__isnull=True)
                | Q(work_start_time__isnull=False, work_end_time__isnull=False),
                name="working_hours_have_both_ends",
                violation_error_message="Give both ends of the working hours, or neither.",
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Head(models.Model):
    """A head of programme, who hears of the whole estate or of one region."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="headships")
    region = models.CharField(
        max_length=100, blank=True, help_text="Leave empty for the whole estate."
    )
    slip_days = models.PositiveSmallIntegerField(
        "size of slip", default=10, help_text="They hear at once of a slip of more days than this."
    )
    near_days = models.PositiveSmallIntegerField(
        "close to the date",
        default=28,
        help_text="They hear at once of any slip when the target is this many days away, or fewer.",
    )

    class Meta:
        ordering = ["region", "pk"]
        verbose_name = "head of programme"
        verbose_name_plural = "heads of programme"
        constraints = [
            models.UniqueConstraint(
                "person",
                Lower("region"),
                name="one_headship_per_region",
                violation_error_message="They are already the head for this region.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.person}, {self.region or 'the whole estate'}"
