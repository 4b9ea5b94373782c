from enum import StrEnum


def choices_of(values: type[StrEnum]) -> list[tuple[str, str]]:
    """Field choices from one of the rules' enumerations, which know nothing of Django."""
    return [(value.value, value.replace("_", " ").capitalize()) for value in values]
