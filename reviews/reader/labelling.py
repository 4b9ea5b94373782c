"""From the models' scores to claims, each either sure or to be asked about."""

from reviews.reader.claims import Claim, Floats, Label, Place, Prose, softmax
from reviews.reader.plain_sense import plain_scores

# How much each model is believed when both have read the note, as chosen on held-out notes.
NETWORK_WEIGHT, WORDING_WEIGHT = 0.7, 0.5
WORDING_ALONE = 1.4
# Above SURE a label is recorded; between the two it is asked about; below DOUBT it is no news.
SURE, DOUBT = 0.65, 0.3


def find_claims(prose: Prose, *, wording: Floats, network: Floats | None) -> list[Claim]:
    if network is None:
        scores = WORDING_ALONE * wording
    else:
        scores = NETWORK_WEIGHT * network + WORDING_WEIGHT * wording
    chances = softmax(scores + plain_scores(prose))
    return [
        _claim(place, row)
        for place, row in zip(prose.places, chances, strict=True)
        if 1 - row[Label.NONE] >= DOUBT
    ]


def _claim(place: Place, chances: Floats) -> Claim:
    label = max(place.possible - {Label.NONE}, key=lambda label: (chances[label], label))
    return Claim(place, label, is_sure=bool(chances[label] >= SURE))
