from django.contrib import admin
from django.urls import include, path

from openclose_site.pages.views import (
    delays,
    estate,
    first_run,
    insights,
    notes,
    odds,
    portfolio,
    programme,
    whatif,
)

for_staff = admin.site.admin_view

of_a_programme = [
    path("", for_staff(programme.overview), name="programme"),
    path("history/", for_staff(programme.history), name="programme-history"),
    path("delays/", for_staff(delays.delays), name="programme-delays"),
    path("delays.<str:format>", for_staff(delays.export), name="export-delays"),
    path("notes/", for_staff(notes.post), name="post-note"),
    path("what-if/", for_staff(whatif.what_if), name="what-if"),
    path("what-if/apply/", for_staff(whatif.apply), name="apply-what-if"),
]

urlpatterns = [
    path("", for_staff(portfolio.portfolio), name="portfolio"),
    path("first-run/", for_staff(first_run.checklist), name="first-run"),
    path("first-run/dismiss/", for_staff(first_run.dismiss), name="dismiss-first-run"),
    path("board-pack/", for_staff(portfolio.board_pack), name="board-pack"),
    path("days-lost/", for_staff(estate.figures), name="estate"),
    path("days-lost/rows/", for_staff(estate.rows), name="estate-rows"),
    path("days-lost/finished/", for_staff(estate.finished), name="estate-finished"),
    path("insights/", for_staff(insights.insights), name="insights"),
    path("odds/", for_staff(odds.track_record), name="odds"),
    path("programmes/<str:reference>/", include(of_a_programme)),
]
