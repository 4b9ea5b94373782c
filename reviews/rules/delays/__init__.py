"""The delay log: every move of a forecast, and whose it was. docs/delays.md gives the method."""

from reviews.rules.delays.counting import log_of
from reviews.rules.delays.records import Effect, Entry, Log, Move, Stage, Window

__all__ = ["Effect", "Entry", "Log", "Move", "Stage", "Window", "log_of"]
