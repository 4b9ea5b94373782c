"""Amounts in the programme manager's words."""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if abs(number) == 1 else 's'}"


def count_days(days: int, kind: str = "") -> str:
    """Such as "1 day" or "3 working days"."""
    return counted(days, f"{kind} day".lstrip())
