"""The cheapest moves."""

import json
from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

from fewest import _native, _notebook
from fewest._options import State
from fewest._report import Searched, count_of


class Step(NamedTuple):
    """A move, and the state after it.

    Attributes:
        move, args: The move's name, and its arguments.
        state: The value of each variable. A plan leaves it out, and so does Rainy Day past 1,000 letters.
        shown: The rows of text that the model's `show` makes of it.
    """

    move: str
    args: list[Any]
    state: State | None = None
    shown: list[str] | None = None


class Solution(NamedTuple):
    """A sequence of moves from a start to a goal. Its attributes are as for `Answer`."""

    cost: int
    start: State
    steps: list[Step]
    start_shown: list[str] | None = None


class Answer(Searched):
    """The cheapest moves. The status is "found", "unreachable", which is a proof, or "stopped", which is none.

    Under the aims "short" and "any" it may also be "bounded": there is a `best`, and a `lower_bound` below its cost.

    Attributes:
        cost: The least cost. Unless moves have costs of their own, it is the number of moves.
        paths: With `count` or `all`, how many sequences are as cheap: an int, or `math.inf`. With `slack`, how many
            are within that.
        paths_by_cost: With `slack`, how many of those have each cost.
        start, start_shown: Where the moves begin, and that state as the model's `show` has it.
        steps: The moves, unless `no_steps` left them out.
        solutions: With `all`, the sequences themselves.
        lower_bound: After a stop, no solution costs less. If only counting was stopped, the solution is there too.
        best: After a stop, the cheapest solution that is known, if there is one. It is not proved least.
        least_if: The model's promises, such as "estimate", under which `best` is least. `trust` accepts them.
        obstacle: After a stop, why no better lower bound was derived from the rules.
        engine, store, backend, derived: How it was searched.
        states: How many states were visited.
        bounded_by: The variables whose domains dropped a move. The answer holds within those domains.
        read: What the model took each file for, such as "5 nodes and 7 two-way edges, as Matrix Market".
        resumed_from: The layer from which a search on disk went on.
        alphabet: The letters that Rainy Day could use.
        memory_needed: The bytes that Number Transformation needs, if it was stopped for lack of them.
    """

    cost: int | None
    paths: int | float | None
    paths_by_cost: dict[int, int | float] | None
    start: State | None
    start_shown: list[str] | None
    steps: list[Step] | None
    solutions: list[Solution] | None
    lower_bound: int | None
    best: Solution | None
    least_if: list[str] | None
    obstacle: str | None
    derived: list[str] | None
    alphabet: str | None
    memory_needed: int | None

    _HEADLINE = ("cost", "lower_bound")

    def _read(self, fields: dict[str, Any]) -> None:
        super()._read(fields)
        if "paths" in fields:
            self.paths = count_of(fields["paths"])
        if "paths_by_cost" in fields:
            self.paths_by_cost = {tally["cost"]: count_of(tally["paths"]) for tally in fields["paths_by_cost"]}
        if "steps" in fields:
            self.steps = _steps(fields)
        if "solutions" in fields:
            self.solutions = [_solution(x) for x in fields["solutions"]]
        if "best" in fields:
            self.best = _solution(fields["best"])

    def brief(self) -> str:
        """What --brief prints: the cost, -1, ? or <=cost, and the moves as they `spell` themselves."""
        return self._search().brief().rstrip("\n")

    def _html(self) -> str:
        return _notebook.answer(self._story())


Moves: TypeAlias = Answer | Solution | Iterable[Step] | Iterable[str] | str | PathLike[str]


def answer_of(search: Callable[[], _native.Report]) -> Answer:
    """What a search gives. An exception that ends it has any answer so far as `partial`."""
    try:
        return Answer(search())
    except BaseException as interruption:
        if (report := vars(interruption).pop("_fewest_report", None)) is not None:
            vars(interruption)["partial"] = Answer(report)
        raise


def file_of(moves: Answer | Solution | Iterable[Step | str] | str | PathLike[str]) -> str | PathLike[str]:
    if isinstance(moves, str | PathLike):
        return moves
    if isinstance(moves, Answer):
        return json.dumps(moves.to_dict())
    start, given = (moves.start, list[Step | str](moves.steps)) if isinstance(moves, Solution) else (None, list(moves))
    lines = [move for move in given if isinstance(move, str)]
    steps = [{"move": step.move, "args": step.args} for step in given if isinstance(step, Step)]
    if len(steps) == len(given):
        return json.dumps({"start": start, "steps": steps})
    if len(lines) == len(given):
        return "\n".join(lines)
    raise TypeError('the moves must be all steps, or all strs such as "flip(3)"')


def _steps(solution: dict[str, Any]) -> list[Step]:
    return [Step(**step) for step in solution.get("steps", [])]


def _solution(fields: dict[str, Any]) -> Solution:
    return Solution(fields["cost"], fields["start"], _steps(fields), fields.get("start_shown"))
