"""Each thing that can be done on the page is a form, which a request names in its field `do`."""

from openclose_site.personal.forms import answers, check_ins, notes, progress
from openclose_site.personal.forms.base import PersonalForm

_ALL: list[type[PersonalForm]] = [
    answers.OnIt,
    answers.Update,
    answers.Reply,
    answers.NotMine,
    answers.WriteToOwner,
    check_ins.AllAsPlanned,
    check_ins.UndoCheckIn,
    notes.WriteNote,
    notes.Undo,
    notes.ChooseOption,
    notes.GiveDate,
    notes.GiveDays,
    *progress.OF_A_TASK,
    progress.SiteStopped,
    progress.SiteWorking,
]
FORMS = {form.name: form for form in _ALL}
