"""What became of a programme, as far as anyone yet knows."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class Ending:
    """`known_date` is today, or the day on which the programme was cancelled."""

    complete_date: date | None
    known_date: date

    def met(self, day: date) -> bool | None:
        """Unknown until the day has passed, even if it finished early.

        Good news comes in sooner than bad, so counting it sooner would flatter the odds.
        """
        if day >= self.known_date:
            return None
        return self.complete_date is not None and self.complete_date <= day
