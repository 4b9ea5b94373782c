"""Amounts in the programme manager's words."""


def count_days(days: int, kind: str = "") -> str:
    """Such as "1 day" or "3 working days"."""
    noun = "day" if abs(days) == 1 else "days"
    return f"{days} {kind} {noun}" if kind else f"{days} {noun}"
