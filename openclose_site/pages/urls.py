from django.contrib import admin
from django.urls import path

from openclose_site.pages.views import insights, notes, portfolio, programme, whatif

urlpatterns = [
    path(route, admin.site.admin_view(view), name=name)
    for route, view, name in [
        ("", portfolio.portfolio, "portfolio"),
        ("board-pack/", portfolio.board_pack, "board-pack"),
        ("insights/", insights.insights, "insights"),
        ("programmes/<str:reference>/", programme.overview, "programme"),
        ("programmes/<str:reference>/history/", programme.history, "programme-history"),
        ("programmes/<str:reference>/notes/", notes.post, "post-note"),
        ("programmes/<str:reference>/what-if/", whatif.what_if, "what-if"),
        ("programmes/<str:reference>/what-if/apply/", whatif.apply, "apply-what-if"),
    ]
]
