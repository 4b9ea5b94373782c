"""Keep each playbook whole in its latest revision, and say which one each programme is on."""

from django.db import migrations

SETTINGS = (
    "name",
    "kind",
    "description",
    "same_day_notice",
    "follow_up_days",
    "deadline_warning_days",
)
TASK_FIELDS = (
    "key",
    "name",
    "role",
    "aliases",
    "duration_days",
    "elapsed",
    "lead_days",
    "float_days",
    "fixed_length",
    "off_site",
    "shortest_days",
    "soft_links",
)


def fill_in(apps, schema_editor):
    playbooks = apps.get_model("programmes", "Playbook").objects
    for playbook in playbooks.using(schema_editor.connection.alias):
        latest = playbook.revisions.filter(number=playbook.revision, content__isnull=True)
        latest.update(content=_content(playbook))
        saves = list(playbook.revisions.order_by("number").values_list("number", "created_at"))
        unknown = playbook.programmes.filter(playbook_revision=None)
        for pk, started_at in list(unknown.values_list("pk", "created_at")):
            unknown.filter(pk=pk).update(playbook_revision=_in_force(saves, started_at))


def _content(playbook):
    tasks = [
        {field: getattr(task, field) for field in TASK_FIELDS} | {"links": _links(task)}
        for task in playbook.tasks.order_by("position")
    ]
    head = {"method": playbook.method, "end_key": playbook.end_key, "chain": playbook.chain}
    settings = {name: getattr(playbook, name) for name in SETTINGS}
    return {"settings": settings, "plan": {"tasks": tasks} | head}


def _links(task):
    rows = task.links.order_by("pk").values("predecessor__key", "kind", "lag_days", "elapsed")
    return [{"predecessor": row.pop("predecessor__key"), **row} for row in rows]


def _in_force(saves, moment):
    """The last revision before a moment, unless the times leave any doubt of it."""
    earlier = [number for number, at in saves if at < moment or (at == moment and number == 1)]
    is_tied = any(at == moment and number > 1 for number, at in saves)
    is_unbroken = earlier == list(range(1, len(earlier) + 1))
    return earlier[-1] if earlier and is_unbroken and not is_tied else None


class Migration(migrations.Migration):
    dependencies = [("programmes", "0004_limits_costs_and_revisions")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
