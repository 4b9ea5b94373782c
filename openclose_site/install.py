"""What every database needs besides its tables. `migrate` installs it, so it cannot be missed."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django_q.models import Schedule

from programmes import roles
from programmes.models import Programme
from reviews.queries.summaries import refresh_stale

# Name: the job, and the minutes between its runs. django-q2 has one time zone for all schedules,
# so the first two look often for programmes whose own review day, or next day, has come.
SCHEDULES = {
    "Weekly review": ("reviews.jobs.queue_due_reviews", 5),
    "New day": ("reviews.jobs.turn_days", 5),
    "Delay logs": ("reviews.jobs.refresh_delay_logs", 2),
    "Worker heartbeat": ("openclose_site.health.jobs.beat", 1),
    "Unread notes": ("reviews.jobs.read_waiting_notes", 1),
    "Slack outbox": ("slackbot.jobs.deliver", 1),
    "Slack housekeeping": ("slackbot.jobs.keep_house", 15),
    "API housekeeping": ("openclose_site.api.jobs.forget_old_requests", 60),
}


def unapplied_migrations(connection: BaseDatabaseWrapper) -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def after_migrate(*, using: str, **kwargs: Any) -> None:
    if unapplied_migrations(connections[using]):
        return  # Migrated only part of the way, so the tables may not match the models.
    for config in apps.get_app_configs():
        create_permissions(config, verbosity=0, using=using)
    roles.install(using=using)
    for name, (job, minutes) in SCHEDULES.items():
        Schedule.objects.using(using).update_or_create(
            name=name,
            defaults={
                "func": job,
                "schedule_type": Schedule.MINUTES,
                "minutes": minutes,
                "repeats": -1,
            },
        )
    refresh_stale(Programme.objects.all())
