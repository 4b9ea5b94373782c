"""From the models' scores to claims, each with the chance that it is right."""

from itertools import groupby

import numpy as np

from reviews.reader.claims import RULED_OUT, TROUBLE, Claim, Floats, Label, Place, Prose, softmax
from reviews.reader.dates import NamedDate
from reviews.reader.plain_sense import plain_scores, sounds_like_a_stoppage

# How much each model is believed when both have read the note, as chosen on held-out messages.
NETWORK_WEIGHT, WORDING_WEIGHT = 0.75, 0.6
WORDING_ALONE = 1.4
# Above SURE a label is recorded, and above DOUBT asked about. Above FAINT it looks like news.
SURE, DOUBT, FAINT = 0.55, 0.3, 0.1
_UNEASY = 0.04
_ALONE, _SWAY = 0.8, 2.0
_TENSES = (
    (Label.DONE, Label.DONE_ON, Label.FORECAST),
    (Label.STARTED, Label.STARTED_ON, Label.WILL_START),
)


def find_claims(prose: Prose, *, wording: Floats, network: Floats | None) -> list[Claim]:
    plain = plain_scores(prose)
    if network is None:
        scores = WORDING_ALONE * (wording + plain)
    else:
        scores = NETWORK_WEIGHT * network + WORDING_WEIGHT * wording + plain
    chances = softmax(scores + _agreement(prose, softmax(scores)))
    # Together the models are surer than they should be, so the network alone may raise an alarm.
    alone = (
        chances if network is None else softmax(network + np.where(plain > RULED_OUT / 2, 0, plain))
    )
    troubles = np.maximum(chances, _ALONE * alone)[:, sorted(TROUBLE)].sum(axis=1)
    claims = [
        _claim(place, row, float(trouble))
        for place, row, trouble in zip(prose.places, chances, troubles, strict=True)
        if 1 - row[Label.NONE] >= FAINT or trouble >= _UNEASY
    ]
    return sorted([*claims, *_alarms(prose, claims)], key=lambda claim: claim.place.span)


def _alarms(prose: Prose, claims: list[Claim]) -> list[Claim]:
    """A doubtful block for each sentence that sounds like one, where the models heard nothing."""
    heard = {
        claim.place.clause.sentence
        for claim in claims
        if claim.chance >= DOUBT and claim.label in {*TROUBLE, Label.RISK, Label.UNBLOCKED}
    }
    places = {p.clause.sentence: p for p in prose.places if sounds_like_a_stoppage(p, prose)}
    return [
        Claim(place, Label.BLOCKED, False, DOUBT, DOUBT)
        for sentence, place in places.items()
        if sentence not in heard
    ]


def _agreement(prose: Prose, chances: Floats) -> Floats:
    """In "finished Weds" the cue and the day say one thing, so each sways the other."""
    scores = np.zeros_like(chances)
    for _, group in groupby(enumerate(prose.places), key=lambda each: each[1].clause):
        places = list(group)
        days = [row for row, place in places if isinstance(place.quantity, NamedDate)]
        cues = [row for row, place in places if place.quantity is None]
        if len(days) != 1 or len(cues) != 1:
            continue
        for cue, on, ahead in _TENSES:
            scores[days[0], on] += _SWAY * chances[cues[0], cue]
            scores[cues[0], cue] += _SWAY * (chances[days[0], on] - chances[days[0], ahead])
    return scores


def _claim(place: Place, chances: Floats, trouble: float) -> Claim:
    label = max(place.possible - {Label.NONE}, key=lambda label: (chances[label], label))
    chance = float(chances[label])
    return Claim(place, label, chance >= SURE, chance, trouble)
