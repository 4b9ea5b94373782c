from typing import Any

from django import forms
from django.contrib import admin
from unfold.widgets import UnfoldAdminSelectWidget

from programmes.admin.base import AdministratorsOnly, ModelAdmin, NoLeaversForm
from programmes.models import Head, Programme

WHOLE_ESTATE = "The whole estate"


class HeadForm(NoLeaversForm):
    """The region is chosen, because one that is mistyped would cover nothing, and in silence."""

    region = forms.ChoiceField(required=False, widget=UnfoldAdminSelectWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        named = Programme.objects.exclude(region="").order_by("region")
        regions = {each.casefold(): each for each in named.values_list("region", flat=True)}
        choices = {"": WHOLE_ESTATE} | {each: each for each in regions.values()}
        if own := self.instance.region:
            spelling = regions.get(own.casefold())
            choices.pop(spelling or own, None)
            choices[own] = spelling or f"{own} (no programme has this region)"
        self.fields["region"].choices = choices.items()  # type: ignore[attr-defined]


@admin.register(Head)
class HeadAdmin(AdministratorsOnly, ModelAdmin):
    """For administrators: it decides who hears of every slip, and names every region."""

    form = HeadForm
    fields = ["person", "region", "slip_days", "near_days"]
    list_display = ["person", "covers", "slip_days", "near_days"]
    list_filter = ["region"]
    list_select_related = ["person"]
    search_fields = ["person__name", "region"]
    autocomplete_fields = ["person"]
    actions = None
    when_empty = "A head of programme gets one digest a week, and hears at once of a large slip."

    class Media:
        js = ["programmes/autocomplete.js"]

    @admin.display(ordering="region")
    def covers(self, head: Head) -> str:
        if head.region and not Programme.objects.filter(region__iexact=head.region).exists():
            return f"{head.region} (no programme has this region)"
        return head.region or WHOLE_ESTATE
