"""What MS Project, Smartsheet, Asana, Monday, P6 and people call a plan's columns.

Headers are compared without case, spaces or punctuation. The first spelling is the one that we
export; where a sheet has two for one field, the earlier one that holds anything is used.
"""

import re
from collections.abc import Collection

_SPELLINGS = {
    "key": "ID, Task ID, Activity ID, Key, Task key, Task code, Activity code, Code, Ref, "
    "Reference, Task ref, Task no, Task number, Activity no, Activity number, #, No, Nr, Row, "
    "Row number, Row ID, Item no, Item number, Step no, Line, S No, Sl No, Sr No, Item ID, "
    "Issue key, Job, Job no, UID",
    "name": "Name, Task name, Activity name, Task, Activity, Title, Task title, Item name, "
    "Tasks, Activities, Primary column, Primary, Task description, Activity description, Item, "
    "Work item, Action, Step, Deliverable, Description, Milestone name, Milestone description, "
    "Vorgangsname, Vorgang, Aufgabe, Nom, Nom de la tâche, Tâche, Nombre, Nombre de tarea, Tarea, "
    "Actividad",
    "wbs": "WBS, WBS code, WBS number, WBS no, WBS ID, Outline number, PSP-Code, EDT",
    "level": "Outline level, Level, Indent level, Indent, Hierarchy level, Gliederungsebene",
    "parent": "Parent task, Parent, Parent ID, Parent task ID, Parent name",
    "summary": "Summary, Is summary, Summary task",
    "milestone": "Milestone, Is milestone",
    "kind": "Type, Task type, Activity type, Row type",
    "active": "Active",
    "role": "Role, Owner role, Responsible role, Department, Function, Team, Discipline, Trade",
    "owner": "Owner, Task owner, Owner name, Assigned to, Assignee, Responsible, Person, Who, "
    "Accountable, Responsible person, Responsibility, Assigned, Resource names, Resource name, "
    "Resources, Resource, Resourcing, Assignees, Owners, People, Primary resource, "
    "Ressourcennamen, Verantwortlich, Noms ressources, Responsable, Nombres de los recursos",
    "email": "Owner email, Assignee email, Email",
    "duration": "Duration, Original duration, Planned duration, Scheduled duration, "
    "Duration days, Duration in days, Duration working days, Duration weeks, Duration in weeks, "
    "Duration hours, Estimated duration, Task duration, Activity duration, Dur, Days, "
    "Working days, Work days, Calendar days, Number of days, No of days, Days required, Weeks, "
    "Length, Baseline duration, Dauer, Durée, Duración",
    "links": "Predecessors, Predecessor details, Predecessor, Blocked by (Dependencies), "
    "Dependent on, Depends on, Dependencies, Dependency, Blocked by, Predecessor IDs, "
    "Predecessor ID, Immediate predecessors, Immediate predecessor, WBS predecessors, Preds, "
    "Pred, Preceded by, Preceding activity, Preceding activities, Prerequisites, Prerequisite, "
    "Waiting on, Waits for, Depends, After, Follows, Links, Vorgänger, Prédécesseurs, "
    "Predecesoras, Predecesores",
    "successors": "Successors, Successor details, Successor, Blocking (Dependencies), Blocking, "
    "Blocks, Dependents, Nachfolger, Successeurs, Sucesoras",
    "shortest": "Shortest, Shortest duration, Shortest days, Shortest possible, Minimum duration, "
    "Min duration, Minimum days, Min days, Crash duration, Crash time, Crashed duration, Fastest",
    "soft_links": "Soft links, Soft link, Preferences, Preferred links, Preference links, "
    "Soft predecessors, Soft dependencies, Soft logic, Preferential logic, Optional links, "
    "Optional predecessors, Discretionary dependencies, Discretionary links",
    "link_kind": "Dependency type, Link type, Relationship type, Relationship, Predecessor type",
    "lag": "Lag, Lag days",
    "start": "Start, Start date, Timeline - Start, Planned start, Planned start date, "
    "Scheduled start, Begin, Begin date, Starts, Start on, Early start, From, Anfang, Beginn, "
    "Début, Comienzo, Inicio",
    "finish": "Finish, Finish date, End date, End, Timeline - End, Planned finish, "
    "Planned finish date, Planned end, Planned end date, Scheduled finish, Due date, Due, "
    "Due on, Ends, Early finish, Target finish, Target date, To, Date, Ende, Fin, Fertig stellen",
    "timeline": "Timeline, Dates",
    "baseline_start": "Baseline start, Baseline start date, BL project start",
    "baseline_finish": "Baseline finish, Baseline finish date, Baseline end, Baseline end date, "
    "Baseline, Baseline date, BL project finish",
    "float": "Float, Float days, Float allowance, Allowance, Total float, Total slack, Slack, "
    "Slack days, Buffer, Buffer days, Puffer",
    "lead": "Days before target, Lead days",
    "not_before": "Not before, Start no earlier than, Not before date, Earliest start, SNET",
    "deadline": "Deadline, Hard deadline, Deadline date, Must finish by, Finish no later than",
    "constraint": "Constraint type, Constraint, Primary constraint",
    "constraint_date": "Constraint date, Primary constraint date",
    "fixed": "Fixed length",
    "off_site": "Off site, Is off site, Off site work, Off site task",
    "aliases": "Also called, Aliases",
    "status": "Status, Activity status, Task status, State",
    "percent": "% complete, Activity % complete, Duration % complete, Percentage complete, "
    "Percentage completed, Percentage done, Per cent complete, % comp, % compl, % completed, "
    "% done, Pct complete, Progress, % progress, Progress %, Complete %, Done %, Completion, "
    "Completion %, % completion, Physical % complete, % work complete, % abgeschlossen, "
    "% achevé, % completado",
    "done": "Done, Complete, Completed, Finished",
    "actual_start": "Actual start, Actual start date, Act start, Start actual, Started on, "
    "Started at, Date started, Started date, Actual begin, Aktueller Anfang, Ist-Anfang, "
    "Début réel, Comienzo real, Inicio real",
    "started": "Started",
    "remaining": "Remaining duration, Rem duration, Rem dur, Remaining dur, Duration remaining, "
    "Remaining days, Days remaining, Days left, Days to go, Duration left, Time remaining, "
    "Remaining working days, Working days left, Remaining duration days, Remaining weeks, "
    "Weeks left, Remaining, Verbleibende Dauer, Restdauer, Durée restante, Duración restante",
    "expected_start": "Forecast start, Forecast start date, Revised start, Will start",
    "actual_finish": "Actual finish, Actual finish date, Actual end, Actual end date, "
    "Completed at, Completed on, Completed date, Completion date, Date completed, Done date, "
    "Done on, Finished on, Act finish, Finish actual, Actual completion, Actual completion date, "
    "Date finished, Aktuelles Ende, Ist-Ende, Fin réelle, Fin real, Actual",
    "expected_finish": "Expected finish, Expected finish date, Forecast finish, "
    "Forecast finish date, Expected end, Forecast end, Revised finish, Forecast date, Forecast, "
    "Expected",
    "baseline_started": "Started before baseline",
    "baseline_done": "Finished before baseline",
    # These describe the whole plan, and are filled in on any one row.
    "plan_name": "Plan name",
    "plan_kind": "Plan kind, Plan type, Programme kind, Programme type, Playbook kind",
    "plan_method": "Plan method",
    "plan_start": "Plan start, Project start, Programme start, Project start date",
    "plan_target": "Plan target, Programme target, Opening date",
    "plan_status": "Status date, Data date, Plan status date, Project status date, Status as of, "
    "Progress as of, Statusdatum, Date d'état, Fecha de estado",
    "plan_end": "Plan end task, End task",
    "plan_weekdays": "Plan working days",
    "plan_holidays": "Plan public holidays",
    "plan_closed": "Plan closed days",
    "plan_extra": "Plan extra working days",
    "plan_chain": "Plan chain",
    "plan_confidential": "Confidential",
    "plan_warnings": "Warnings",
}
SPELLINGS = {field: names.split(", ") for field, names in _SPELLINGS.items()}
# For headers that are spelt in none of those ways.
LIKENESSES = {
    "link_kind": re.compile(r"(predecessor|dependency|link)s?(type|kind)s?"),
    "links": re.compile(r"(?!.*(count|numberof|lag|note|date)).*(predecess|dependson|dependenc).*"),
    "duration": re.compile(r"(?!.*(actual|remaining|variance|unit|type|istic)).*duration.*"),
    "start": re.compile(r"(task|activity|plan|estimated|est|target|expected)start(date)?"),
    "finish": re.compile(r"(task|activity|estimated|est|target)(finish|end|due|completion)(date)?"),
    "owner": re.compile(r".+owner|responsible.+|assigned(to)?(person|resources?)"),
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
)


def is_plan_header(fields: Collection[str]) -> bool:
    names_tasks = any(field in fields for field in ("key", "name", "wbs"))
    return names_tasks and not TIMING_FIELDS.isdisjoint(fields)
