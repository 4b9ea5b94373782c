"""Sheets as programs export them and people keep them. The 1st of March is a Monday."""

from textwrap import dedent

import pytest

from programmes.formats.mapping import IGNORE
from programmes.formats.tables import write_xlsx
from programmes.tests.formats.reading import links, march, notes, problems, read
from reviews.importing.what_if import what_if


def dates(sheet, **choices):
    """Each task's name, its days of March, and whether it is done."""
    result = what_if(read(sheet, **choices), [], today=march(1), week_given=False)
    return ", ".join(
        f"{each.name} {'-'.join(str(day.day) for day in days if day)}{' done' * each.done}"
        for each in result.positions
        for days in [(each.start_date, each.finish_date)]
        if all(day.month == 3 for day in days if day)
    )


def cells(sheet):
    return [line.split(",") for line in dedent(sheet).strip().splitlines()]


EXPORTS = {
    "Jira, with an epic and repeated link columns": """
        Summary,Issue key,Issue id,Issue Type,Status,Status Category,Resolved,Due date,Parent,\
Inward issue link (Blocks),Inward issue link (Blocks),Inward issue link (Relates),\
Custom field (Start date),Description
        Works,F-1,101,Epic,Doing,In Progress,,,,,,,,All
        Tile,F-2,102,Task,Live,Done,05/Mar/27 4:10 PM,05/Mar/27 12:00 AM,101,,,F-3,01/Mar/27,Grey
        Paint,F-3,103,Task,QA,To Do,,11/Mar/27 12:00 AM,101,OPS-9,F-2,,10/Mar/27 12:00 AM,White
        """,
    "ClickUp, east of Greenwich": """
        Task ID,Task Name,Status,Due Date,Due Date Text,Start Date,Start Date Text,Parent ID
        a,Tile,complete,1804183200000,"3/5/2027, 4:00:00 AM GMT+10",1803837600000,\
"Monday, March 1st 2027, 4:00:00 am +10:00",null
        b,Paint,to do,1804766400000,,1804680000000,,null
        """,
    "Trello": """
        Card ID,Card Name,Card Description,Members,Due Date,List Name,Start Date,Due Complete
        5fa,Tile,Grey,"ana, tom",2027-03-05T17:00:00.000Z,Doing,2027-03-01T08:00:00.000Z,true
        5fb,Paint,,,2027-03-11T17:00:00.000Z,To Do,2027-03-10T08:00:00.000Z,false
        """,
    "Notion": """
        Task name,Status,Date,Blocked by
        Tile,Done,"March 1, 2027 → March 5, 2027",
        Paint,Not started,"March 10, 2027 → March 11, 2027",Tile (https://example.com/Tile-1)
        """,
    "Wrike": """
        Key,Folder,Parent task,Title,Status,Assigned To,Start Date,Duration,End Date,Depends On
        1,/Leeds/,,Tile,Completed,Ana Ruiz <ana@example.com>,2027-03-01,5 days,2027-03-05,
        2,/Leeds/,,Paint,Active,,2027-03-10,2 days,2027-03-11,1FS
        """,
    "GanttProject, month first, with its people": """
        ID,Name,Begin date,End date,Duration,Completion,Coordinator,Predecessors,Outline number
        0,Tile,3/1/27,3/5/27,5,100,,,1
        1,Paint,3/10/27,3/11/27,2,0,,0-FS>P2D,2
        ID,Name,e-mail,Phone,Default role
        0,Ana,ana@example.com,,Default:1
        """,
    "MS Project, with zeros for empty dates": """
        ID,Name,Start,Finish,Actual Start,Actual Finish,Deadline
        1,Tile,2027-03-01,2027-03-05,00/01/1900,2027-03-05,1899-12-30 00:00:00
        2,Paint,2027-03-10,2027-03-11,0,00:00:00,1/0/1900
        """,
    "German": """
        Nr.;Vorgangsname;Dauer;Anfang;Ende;Vorgänger;Status;Sammelvorgang
        1;Tile;1 Woche;Mo 01.03.27;5. März 2027;;Erledigt;Nein
        2;Paint;2,0 Tage;Mi 10.03.27;Do 11.03.27;1EA+2 Tage;Offen;Nein
        """,
    "French": """
        N°;Nom de la tâche;Durée;Date de début;Date de fin;Prédécesseurs;Statut
        1;Tile;5 jours ouvrés;lun. 1 mars 2027;ven. 05/03/27;;Terminée
        2;Paint;2 jrs;10 mars 2027 08h00;11/03/2027;1FD+2 jours;À faire
        """,
    "Spanish": """
        Id;Actividad;Duración (semanas);Fecha de inicio;Predecesoras;% completado;Resumen
        1;Tile;1;1 de marzo de 2027;;100 %;No
        2;Paint;0,4;;1CC+7 días;0 %;No
        """,
    "Italian": """
        ID;Nome attività;Durata;Inizio;Predecessori;Stato;Fine effettiva
        1;Tile;5 g;1 mar 2027;;Completata;ND
        2;Paint;2 giorni;;1FI+2 g;Da fare;ND
        """,
    "Portuguese, where CC is finish to finish": """
        ID;Nome da Tarefa;Duração;Início;Predecessoras;Situação
        1;Tile;5 dias úteis;segunda-feira, 1 de março de 2027;;Concluída
        2;Paint;2 dias;;1CC+4 dias;Não iniciada
        """,
    "Dutch": """
        Id;Taaknaam;Duur;Begindatum;Voorafgaande taken;Voltooid
        1;Tile;40 uur;1 mrt 2027;;Ja
        2;Paint;2 dagen;;1BE+2 dagen;Nee
        """,
    "Swedish, where t is an hour": """
        ID;Aktivitetsnamn;Varaktighet;Start;Föregående aktiviteter;Status
        1;Tile;1 vecka;2027-03-01;;Klar
        2;Paint;16 t;;1AA+4 dagar;
        """,
    "headers in two rows": """
        Task,Planned,,Actual,
        ,Start,End,Start,End
        Tile,2027-03-01,2027-03-05,2027-03-01,2027-03-05
        Paint,2027-03-10,2027-03-11,,
        """,
    "units under the headers": """
        Task,Start,Duration,Done
        ,,(weeks),(y/n)
        Tile,2027-03-01,1,y
        Paint,2027-03-10,0.4,n
        """,
    "a planned completion date, under a rule of dashes": """
        Task,Start Date,Completion Date,Status
        ----,-,-,-
        Tile,2027-03-01,2027-03-05,100
        Paint,2027-03-10,2027-03-11,0
        """,
    "headers with remarks": """
        Task / Activity,End date (actual),Planned Start dd/mm/yy,Est. End - Fri
        Tile,05/03/27,01/03/27,05/03/27
        Paint,,10/03/27,11/03/27
        """,
    "headers that mean nothing, beside a duration": """
        ID,The job in hand,Days,Boots on,Boots off,Done?
        1,Tile,5,2027-03-01,2027-03-05,✅
        2,Paint,2,2027-03-10,2027-03-11,
        """,
    "numbers under Task, and a deadline for a finish": """
        Task,Description,Start,Deadline,Complete
        1,Tile,2027-03-01,2027-03-05,1
        2,Paint,2027-03-10,2027-03-11,0.25
        """,
    "semicolons, and more commas": """
        Task;Start;Finish;Status;Notes
        Tile;2027-03-01;2027-03-05;3 - Done (late);a, b, c, d, e, f
        Paint;2027-03-10;2027-03-11;Not done;a, b, c, d, e, f
        """,
    "a second group with its columns in another order": """
        Task,Start,End,Progress
        Tile,2027-03-01,2027-03-05,Finished

        Decorating
        Activity,Finish,Start
        Paint,2027-03-11,2027-03-10

        Risks
        Risk,Likelihood,Owner
        Flood,Low,Ana
        """,
    "a second table that nobody foresaw": """
        Task,Start,End,Resolved
        Tile,2027-03-01,2027-03-05,Yes
        Paint,2027-03-10,2027-03-11,No

        Shade,Tins,Shop
        White,4,Depot
        """,
}


@pytest.mark.parametrize("source", EXPORTS)
def test_one_plan_however_it_was_kept(source):
    assert dates(EXPORTS[source]) == "Tile 1-5 done, Paint 10-11"


@pytest.mark.parametrize("source", EXPORTS)
def test_confirming_what_each_column_became_changes_nothing(source):
    imported = read(EXPORTS[source])
    again = read(EXPORTS[source], columns={x.header: x.field or IGNORE for x in imported.columns})
    assert (again.plan, again.progress) == (imported.plan, imported.progress)


def test_accents_brackets_and_numbers_as_other_programs_write_them():
    sheet = (
        "Name,Custom field \uff08Start date\uff09,Days,Complete\nCafe\u0301,2027-03-02,3E+00,1E+02"
    )
    assert dates(sheet) == "Caf\u00e9 2-4 done"


def test_remarks_in_an_update_are_not_taken_for_names():
    imported = read("ID,Remarks,Finish,Why\nA,Late,2027-03-02,Rain\nB,Soon,2027-03-03,Snow")
    assert "name" in imported.silent_on


def test_too_many_links_are_refused_before_any_is_read():
    rows = "".join(f"{n},1,{'X;' * 1001}\n" for n in range(200))
    assert problems(f"ID,Days,After\n{rows}".encode()) == [
        "The file holds more than the limit of 200,000 links."
    ]


def test_what_is_left_out_is_said():
    def said(source):
        return " ".join(notes(read(EXPORTS[source])))

    assert "not in the file: OPS-9." in said("Jira, with an epic and repeated link columns")
    assert "under “Shade, Tins, Shop” in row 5." in said("a second table that nobody foresaw")
    assert "“Boots on” holds each task's start" in said(
        "headers that mean nothing, beside a duration"
    )


def test_a_mistyped_task_after_an_empty_row_is_no_second_table():
    [problem] = problems("Task,Duration\nTile,5\n\nPaint,soon\nOpen,1")
    assert problem.startswith("Row 4, column Duration: “soon”")


@pytest.mark.parametrize(
    ("status", "note"),
    [
        ("Sorted", "“Sorted” under Status, as it is not known to mean done: Tile (1)."),
        ("Done soon", "“Done soon” under Status, as it is not known to mean done: Tile (1)."),
        ("En cours", "Statuses that say under way, as they give no actual start: Tile (1)."),
    ],
)
def test_a_status_that_moves_nothing_is_said(status, note):
    imported = read(f"Task,Duration,Status\nTile,5d,{status}")
    assert (imported.progress, notes(imported)) == ((), [f"Ignored: {note}"])


@pytest.mark.parametrize(
    ("header", "cell", "owner"),
    [
        ("Team Member", "Ana Ruiz", "Ana Ruiz"),
        ("Owner / Lead", "Ruiz, Ana", "Ruiz, Ana"),
        ("Zuständig", "Ana Ruiz [Leeds]", "Ana Ruiz"),
        ("Assignee", "[ana,tom]", "ana"),
        ("Assignees", '["Ana Ruiz", "Tom Bell"]', "Ana Ruiz"),
        ("Assignees", "[Ana Ruiz]; [Tom Bell]", "Ana Ruiz"),
        ("Assignees", "[]", ""),
        ("Assigned To", "Ana Ruiz <ana@example.com>", "Ana Ruiz"),
        ("Contact", "0113 496 0000", ""),
        ("Wholesaler", "Acme", ""),
    ],
)
def test_owners(header, cell, owner):
    sheet = write_xlsx({"Plan": [["Task", "Days", header], ["Tile", 1, cell]]})
    assert read(sheet).plan.tasks[0].owner == owner


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Weeks prior to launch", "3", "-0"),
        ("Wochen vor Eröffnung", "3", "0"),
        ("Days to opening", "21", "0"),
        ("T-minus (weeks)", "-3", "0"),
        ("Weeks from opening", "-3", "0"),
        ("Due (weeks before opening)", "3", "0"),
        ("When", "T-3w", "Opening day"),
        ("Week", "T-3", "T-0"),
        ("Timing", "4-3 weeks before opening", "0 days after"),
        ("Due", "3 weeks out", "D-0"),
        ("Échéance", "J-21", "Jour J"),
    ],
)
def test_times_before_the_target(header, first, second):
    sheet = f"Task,Duration,{header}\nTile,,{first}\nOpen,1d,{second}"
    assert dates(sheet, target_date=march(29)) == "Tile 8, Open 29"


@pytest.mark.parametrize(
    "sheet",
    [
        "Task,Start week,End week\nTile,1,2\nPaint,4,4",
        "Task,Start week,Duration (weeks)\nTile,1,2\nPaint,4,1",
        "Task,Start,Finish\nTile,Week 1,Week 2\nPaint,Wk 4,W4",
        "Task,When\nTile,Weeks 1-2\nPaint,Week 4",
    ],
)
def test_weeks_of_the_plan_count_from_its_start(sheet):
    assert dates(sheet, start_date=march(1)) == "Tile 1-12, Paint 22-26"
    assert problems(sheet) == [
        "The sheet counts in weeks of the plan, so give the plan's start date."
    ]


@pytest.mark.parametrize(
    "sheet", ["Task,Start,Finish\nTile,T-4w,T-3w", "Task,Start week,Duration (weeks)\nTile,-4,1"]
)
def test_a_span_before_the_target_is_due_at_its_end(sheet):
    assert dates(sheet, target_date=march(29)) == "Tile 8"


def test_ganttprojects_links():
    sheet = "ID,Duration,Predecessors\n0,5,\n1,5,0-SS\n2,5,0-FF=P-1D;1-FS=P1W"
    assert links(read(sheet)) == {"0": "", "1": "0 SS", "2": "0 FF-1d, 1 FS+5d"}


@pytest.mark.parametrize(
    "sheet",
    [
        "ID,Name,Duration,Predecessors\n1.1,Tile,1,\n1.2,Paint,1,1.1\n1.3,Open,1,2",
        "WBS,Name,Duration,Predecessors\n3.1,Tile,1,\n3.2,Paint,1,\n3.3,Open,1,1.0FS+1d",
    ],
)
def test_a_missing_wbs_code_is_not_a_row_number(sheet):
    [problem] = problems(sheet)
    assert problem.startswith("Row 4, column Predecessors")


def test_mondays_subitems_have_columns_of_their_own():
    board = """
        Leeds
        Works
        Name,Subitems,Person,Status,Timeline - Start,Timeline - End
        Build,Cut,Ana,Stuck,2027-03-01,2027-03-12
        Subitems,Name,Owner,Date,Status
        ,Cut,Tom,2027-03-03,Done
        ,Sand,Tom,,
        ,,,,2027-03-01,2027-03-12

        Opening
        Name,Subitems,Person,Status,Timeline - Start,Timeline - End
        Stock,,Mo,,2027-03-15,2027-03-17
        """
    assert dates(write_xlsx({"Leeds": cells(board)})) == "Build 1-12, Cut 3-3 done, Stock 15-17"


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (
            "WBS,Name,Start,Finish\n1,Fit,2027-03-01,2027-03-26\n1.1,Skip,2027-03-01,2027-03-02",
            "Fit 1-26, Skip 1-2",
        ),
        (
            "WBS,Name,Start,Finish\n1,Fit,2027-03-01,2027-03-07\n1.1,Skip,2027-03-01,2027-03-05",
            "Skip 1-5",
        ),
        ("Name,Due,Parent\nFit,2027-03-26,\nSkip,2027-03-02,Fit\nRing,,Fit", "Fit 26, Skip 2"),
        (
            "Name,Start,Due,Parent\nFit,2027-03-01,2027-03-26,\nSkip,2027-03-22,2027-03-30,Fit",
            "Fit 1-26, Skip 22-30",
        ),
    ],
)
def test_a_parent_keeps_dates_that_its_subtasks_do_not_fill(sheet, expected):
    assert dates(sheet) == expected


def test_a_heading_in_a_row_meant_for_a_task():
    sheet = "Task,Days,After\nReady,,\n  Clear,2,\n  Finishing,,\n  Stock,1,Ready\nNotes,,"
    assert dates(sheet) == "Clear 1-2, Stock 3-3"
