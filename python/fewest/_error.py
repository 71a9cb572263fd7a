"""Why a question has no report."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Mistake(NamedTuple):
    """One thing that is wrong. `source` is the model's name, or "the value of NAME"."""

    message: str
    source: str | None
    line: int | None
    column: int | None


class Error(Exception):
    """Mistakes in a model or its data, a fault while running it, or a choice that is refused.

    It reads as the command's message does.

    Attributes:
        line, column: The place of the first mistake that has one, from 1; otherwise None.
        mistakes: Each mistake in a model, up to 20.
        partial: What had been answered by then, if anything: the output of `judge`, a report that lacks only what a
            faulty `show` would have added, or an answer with the `best` solution from before a fault.
    """

    def __init__(
        self,
        message: str,
        line: int | None = None,
        column: int | None = None,
        mistakes: Iterable[tuple[str, str | None, int | None, int | None]] = (),
    ) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.mistakes = [Mistake(*mistake) for mistake in mistakes]
        self.partial: Any = None
