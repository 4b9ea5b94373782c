"""A note typed under one store must not carry another's news, which would count on the first."""

from django.db.models import Q, QuerySet
from django.utils.text import Truncator

from programmes.access import Actor, joined_by, visible_to
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.queries.stores import plan_words, secrets_known_to, store_of, stores_of
from reviews.splitting.names import Names
from reviews.splitting.parts import Part, split


def refuse_news_of_others(text: str, programme: Programme, writer: Actor) -> None:
    """It quotes the writer's words and names no other store, since they may be a contractor."""
    here = store_of(programme)
    parts = split(text, stores_of(_known_to(writer)), setting=here, task_words=plan_words)
    if other := next((part for part in parts if part.store not in (None, here)), None):
        raise Refused(
            f"Nothing was saved. {_quoted(other)} is under another store's name, and this note is "
            f"for {programme.store}. Send each store's news by itself."
        )
    own = Names(text, [here], here).found
    is_headed = bool(own) and not any(map(str.isalnum, text[: own[0].start]))
    unsure = next((part for part in parts if set(part.likely) - {here}), None)
    if unsure and not is_headed:
        raise Refused(
            f"Nothing was saved. {_quoted(unsure)} may be about another store. If it is all about "
            f"this one, begin your note with “{programme.store}:” and send it again."
        )


def _known_to(writer: Actor) -> QuerySet[Programme]:
    if not isinstance(writer, Person):
        return visible_to(writer)
    # An email's link does not carry an administrator's rights.
    theirs = Q(pk__in=joined_by(writer)) | Q(pk__in=secrets_known_to(writer))
    return Programme.objects.filter(Q(confidential=False) | theirs)


def _quoted(part: Part) -> str:
    return f"“{Truncator(' '.join(part.text.split())).chars(80)}”"
