"""The places whose public holidays are known, and the calendar that a programme is offered."""

import re
from dataclasses import dataclass
from datetime import date

from programmes.folding import fold
from programmes.models import Calendar

_NEXT_WORD = re.compile(r"(?<!Mc)(?<=.)(?=[A-Z][a-z])")
_SMALL_WORD = re.compile(r"\b(And|Of|The|Da)\b")


@dataclass(frozen=True, slots=True)
class Country:
    code: str
    name: str

    def regions(self) -> dict[str, str]:
        """Names by code, for those that may have holidays of their own."""
        import holidays  # Slow to import.

        known = holidays.country_holidays(self.code)
        aliases = known.get_subdivision_aliases()
        names = {code: _fullest(aliases.get(code, [])) or code for code in known.subdivisions}
        return dict(sorted(names.items(), key=lambda each: fold(each[1])))

    def weekdays(self) -> list[int]:
        """Its usual working week. Monday is 0."""
        import holidays

        return sorted(set(range(7)) - holidays.country_holidays(self.code).weekend)

    def holidays(self, region: str, first: date, last: date) -> list[tuple[date, str]]:
        import holidays

        years = range(first.year, last.year + 1)
        known = holidays.country_holidays(self.code, subdiv=region or None, years=years)
        return sorted(each for each in known.items() if first <= each[0] <= last)


def countries() -> dict[str, Country]:
    """By code, in order of name."""
    from holidays.registry import COUNTRIES

    found = (Country(code, _spaced(name)) for name, code, *_ in COUNTRIES.values())
    return {each.code: each for each in sorted(found, key=lambda each: each.name)}


def only_calendar() -> Calendar | None:
    """With several, which of them a store works would be a guess."""
    some = Calendar.objects.all()[:2]
    return some[0] if len(some) == 1 else None


def _spaced(class_name: str) -> str:
    return _SMALL_WORD.sub(lambda word: word[0].lower(), _NEXT_WORD.sub(" ", class_name))


def _fullest(aliases: list[str]) -> str:
    """Some regions list an abbreviation or a number ahead of their name."""
    return next((each for each in aliases if each != each.upper()), "")
