"""What questions return. Each attribute is the field of that name in the command's JSON, or None where it has none."""

import json
import math
import warnings
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

from fewest import _native, _notebook
from fewest._error import Error
from fewest._options import State


def count_of(paths: str) -> int | float:
    # `int` refuses a text of more than 4,300 digits.
    return int(Decimal(paths)) if paths.isdigit() else math.inf


class Picture:
    """A drawing of a search, which shows itself in a notebook.

    Attributes:
        svg, dot: It as SVG, and in Graphviz's DOT.
    """

    def __init__(self, svg: str, dot: str) -> None:
        self.svg = svg
        self.dot = dot

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it to a file whose name ends in .svg or .dot."""
        text = {".svg": self.svg, ".dot": self.dot}.get(Path(path).suffix.lower())
        if text is None:
            raise ValueError(f"expected a name that ends in .svg or .dot, not {str(path)!r}")
        Path(path).write_text(text, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """What came of a question. `print` shows it as the command does.

    Attributes:
        status: How it ended. Any question may be "stopped".
        reason: If it was stopped, by what: "timeout", "memory", "max-cost", "disk", "promise", "fault" or
            "interrupted".
    """

    status: str
    reason: str | None

    # What `repr` shows besides the status.
    _HEADLINE: tuple[str, ...] = ()

    def __init__(self, native: _native.Report) -> None:
        self._native: _native.Report | None = native
        self._json = native.json
        self._text: str | None = None
        self._read(self.to_dict())
        if native.warning:
            warnings.warn(f"the tables could not be kept: {native.warning}", stacklevel=3)
        try:
            native.raise_fault()
        except Error as fault:
            fault.partial = self
            raise

    def _read(self, fields: dict[str, Any]) -> None:
        """Sets each attribute that a class declares."""
        for kind in type(self).__mro__:
            declared = getattr(kind, "__annotations__", {})
            vars(self).update((name, fields.get(name)) for name in declared if not name.startswith("_"))

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        fields: dict[str, Any] = json.loads(self._json)
        return fields

    def _search(self) -> _native.Report:
        if self._native is None:
            raise Error("a report that has been pickled or copied has only its data and its text")
        return self._native

    def _story(self) -> dict[str, Any]:
        story: dict[str, Any] = json.loads(self._search().story(_notebook.MOST_ROWS))
        return story

    def _html(self) -> str:
        return _notebook.lines([str(self)])

    def _repr_html_(self) -> str | None:
        return self._html() if self._native else None

    def __str__(self) -> str:
        return self._search().text().rstrip("\n") if self._text is None else self._text

    def __repr__(self) -> str:
        fields = ((name, getattr(self, name)) for name in ("status", "reason", *self._HEADLINE))
        return f"<{type(self).__name__} {', '.join(f'{name}={x!r}' for name, x in fields if x is not None)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": None, "_text": str(self)}


class Drawable(Report):
    def draw(self) -> Picture:
        """The picture that --draw makes. Raises `Error` if it was stopped with no solution, or has no steps."""
        return Picture(*self._search().picture())


class Searched(Drawable):
    engine: str | None
    states: int | None
    store: str | None
    backend: str | None
    bounded_by: list[str] | None
    read: list[str] | None
    resumed_from: int | None


class Exploration(Searched):
    """The states at each least number of moves. The status is "explored" or "stopped".

    Attributes:
        layers: The size of each finished layer, beginning with the starts.
        complete: Whether every state that can be reached is in a layer.
        farthest: A state of the last layer.
        engine, states, store, backend, bounded_by, read, resumed_from: As for `Answer`.
    """

    layers: list[int]
    complete: bool
    farthest: State | None

    _HEADLINE = ("states", "complete")

    def _html(self) -> str:
        return _notebook.exploration(self._story(), self.layers)


class Check(Report):
    """Whether a model keeps its promises. The status is "passed", "failed" or "stopped".

    Attributes:
        promises: Those that the model makes, by their keywords.
        states: How many states had their moves tried.
        complete: Whether those are all that can be reached.
        counterexamples: At most one for each promise.
    """

    promises: list[str] | None
    states: int | None
    complete: bool | None
    counterexamples: list[dict[str, Any]] | None

    _HEADLINE = ("states", "complete")


class Replay(Report):
    """What came of playing given moves. The status is "replayed", "illegal" or "stopped".

    Attributes:
        cost: What the legal moves cost.
        goal: Whether every move was legal and the last state is a goal.
        state: The state after the legal moves.
        step, line, move, args: The first illegal move, with its place among the moves and its line, both from 1.
        reason: Why it is illegal, or the limit that acted.
        unmet: For a plan whose steps are all legal, a part of the goal that does not hold, if there is one.
    """

    cost: int | None
    goal: bool | None
    state: State | None
    step: int | None
    line: int | None
    move: str | None
    args: list[Any] | None
    unmet: str | None

    _HEADLINE = ("cost", "goal")
