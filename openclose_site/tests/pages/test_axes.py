from datetime import date

import pytest

from openclose_site.pages.axes import Scale, date_ticks


@pytest.mark.parametrize(
    ("last", "labels"),
    [
        (date(2027, 11, 20), ["8 Nov", "15 Nov"]),
        (date(2028, 2, 10), ["Dec", "2028", "Feb"]),
        (date(2028, 10, 10), ["2028", "Apr", "Jul", "Oct"]),
        (date(2041, 1, 10), ["2030", "2035", "2040"]),
    ],
)
def test_dates_are_labelled_sparsely_whatever_the_span(last, labels):
    scale = Scale(date(2027, 11, 3).toordinal(), last.toordinal())

    assert [tick.label for tick in date_ticks(scale, most=4)] == labels
