"""What MS Project, Smartsheet, Asana, Monday, P6 and people call a plan's columns.

The spellings are in `languages`. The first is the one that we export; where a sheet has two for
one field, the earlier one that holds anything is used.
"""

import re
from collections.abc import Collection

from programmes.formats.languages import merged

SPELLINGS = merged("headers")
# For headers that are spelt in none of those ways.
LIKENESSES = {
    "link_kind": re.compile(r"(predecessor|dependency|link)s?(type|kind)s?"),
    "links": re.compile(
        r"(?!.*(count|numberof|inward|lag|note|date)).*(predecess|dependson|dependenc).*"
    ),
    "duration": re.compile(r"(?!.*(actual|remaining|variance|unit|type|istic)).*duration.*"),
    "start": re.compile(r"(task|activity|plan|estimated|est|target|expected)start(date)?"),
    "finish": re.compile(r"(task|activity|estimated|est|target)(finish|end|due|completion)(date)?"),
    "owner": re.compile(
        r".+owner|(?!project).+lead|who(?!le).+|.*(responsible|accountable|incharge|teammember).*"
        r"|assigned(to)?(person|people|resources?|staff|users?|name)"
    ),
    "percent": re.compile(r"(pct|pc|percent(age)?)(done|complet(e|ed|ion)|finished)"),
    "name": re.compile(
        r"(task|activity|work|workitem|job|action|step|deliverable)s?(name|title|description)s?"
        r"|(name|title|description)of(the)?(task|activity|work|job)s?"
        r"|what(needs|has|is)?(tobe|to)?(do|done|doing)"
    ),
}
# A sheet of links beside the tasks, as P6 exports them.
LINK_SPELLINGS = {
    "before": ["Predecessor", "Predecessor ID"],
    "after": ["Successor", "Successor ID"],
    "link_kind": ["Relationship type", "Type", "Link type"],
    "lag": ["Lag"],
}
DATE_FIELDS = (
    "start",
    "finish",
    "baseline_start",
    "baseline_finish",
    "not_before",
    "deadline",
    "constraint_date",
    "actual_start",
    "actual_finish",
    "expected_finish",
    "expected_start",
    "baseline_started",
    "baseline_done",
    "plan_status",
    "plan_start",
    "plan_target",
)
TIMING_FIELDS = frozenset(
    {"duration", "links", "start", "finish", "timeline", "baseline_finish", "float", "lead"}
    | {"start_week", "finish_week"}
)


def is_plan_header(fields: Collection[str]) -> bool:
    names_tasks = any(field in fields for field in ("key", "name", "wbs"))
    return names_tasks and not TIMING_FIELDS.isdisjoint(fields)
