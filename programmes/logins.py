"""Keeping a login and its person together, so that nobody is on file twice."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from programmes.folding import fold
from programmes.models import Person


def without_login() -> QuerySet[Person]:
    return Person.objects.filter(user=None, is_active=True)


def holding(email: str) -> QuerySet[User]:
    """The logins that have this email, as their own or as their person's."""
    return User.objects.filter(Q(email__iexact=email) | Q(person__email__iexact=email))


def still_gone(leaver: Person) -> str:
    return f"{leaver} has left. If they are back, first tick “Still here” under People."


class Namesakes:
    """The people whom a login may belong to. A name proves nothing, so someone must choose."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._by_words: dict[frozenset[str], list[Person]] = defaultdict(list)
        for person in people:
            self._by_words[_words(person.name)].append(person)

    def of(self, login: User) -> list[Person]:
        names = map(_words, (login.get_full_name(), login.get_username(), login.email))
        found = (each for words in names if words for each in self._by_words.get(words, ()))
        return list(dict.fromkeys(found))


def give_login(person: Person, login: User) -> None:
    """They also get its email, if they have none and it is nobody else's."""
    person.user = login
    if not (person.email or Person.objects.filter(email__iexact=login.email).exists()):
        person.email = login.email
    person.save(update_fields=["user", "email"])


def _words(name: str) -> frozenset[str]:
    """The same for "Zoë O'Neil", "O'Neil, Zoe" and "zoe.oneil@example.com"."""
    return frozenset(re.findall(r"[^\W_]+", fold(name).partition("@")[0].replace("'", "")))
