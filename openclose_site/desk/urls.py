from django.urls import URLPattern, path

from openclose_site.desk import (
    calendars,
    changes,
    handover,
    links,
    logins,
    people,
    playbooks,
    progress,
    rebaseline,
    revisions,
    roll_out,
    sheet,
    shipped,
    start,
    status,
    trial_message,
)
from openclose_site.desk.base import ActionView


def _page(route: str, view: type[ActionView], name: str) -> URLPattern:
    return path(route, view.as_view(), name=name)


urlpatterns = [
    _page("start/", start.StartProgramme, "start-programme"),
    _page("review/", status.RunReview, "run-review"),
    _page("test-message/", trial_message.SendTestMessage, "test-message"),
    _page("calendars/new/", calendars.PickCalendar, "pick-calendar"),
    _page("playbooks/shipped/", shipped.AddShippedPlaybooks, "shipped-playbooks"),
    _page("playbooks/new/", playbooks.NewPlaybook, "new-playbook"),
    _page("playbooks/<int:pk>/", playbooks.EditPlaybook, "edit-playbook"),
    _page("playbooks/<int:pk>/duplicate/", playbooks.NewPlaybook, "duplicate-playbook"),
    _page("playbooks/<int:pk>/revisions/<int:number>/", revisions.Revision, "playbook-revision"),
    _page("playbooks/<int:pk>/roll-out/", roll_out.RollOut, "roll-out"),
    _page("programmes/<reference>/playbook/", roll_out.TakeUpdate, "take-update"),
    _page("programmes/<reference>/change/", changes.RecordChange, "record-change"),
    _page("programmes/<reference>/update/", sheet.UpdateSheet, "update-sheet"),
    _page("programmes/<reference>/done-as-planned/", progress.DoneAsPlanned, "done-as-planned"),
    _page("programmes/<reference>/held/", progress.HeldTasks, "held-tasks"),
    _page("programmes/<reference>/rebaseline/", rebaseline.Rebaseline, "rebaseline"),
    _page("programmes/<reference>/status/<status>/", status.SetStatus, "set-status"),
    _page("programmes/<reference>/schedule/", status.PutOnSchedule, "put-on-schedule"),
    _page("programmes/<reference>/review/", status.ReviewProgramme, "review-programme"),
    _page("changes/<int:pk>/decide/", changes.DecideProposal, "decide-proposal"),
    _page("changes/<int:pk>/void/", changes.VoidChange, "void-change"),
    _page("changes/<int:pk>/correct/", changes.CorrectChange, "correct-change"),
    _page("changes/<int:pk>/reason/", changes.ChangeReason, "change-reason"),
    _page("questions/<int:pk>/", changes.AnswerQuestion, "answer-question"),
    _page("notes/<int:pk>/retry/", changes.RetryNote, "retry-note"),
    _page("people/import/", people.ImportPeople, "import-people"),
    _page("people/emails/", people.GiveEmails, "give-emails"),
    _page("people/<int:pk>/hand-over/", handover.HandOver, "hand-over"),
    _page("people/<int:pk>/merge/", logins.Merge, "merge-person"),
    _page("logins/<int:pk>/invite/", logins.Invite, "invite"),
    _page("people/<int:pk>/send-link/", links.SendLink, "send-link"),
    _page("people/<int:pk>/revoke-links/", links.RevokeLinks, "revoke-links"),
]
