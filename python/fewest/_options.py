"""The values that go in and come out, and the options that several questions share."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

Value: TypeAlias = "int | bool | str | Sequence[Value]"
Setting: TypeAlias = "Value | PathLike[str]"
State: TypeAlias = dict[str, Any]
Engine: TypeAlias = Literal["auto", "bfs", "bidirectional", "dijkstra", "astar", "ida"]
Store: TypeAlias = Literal["auto", "hash", "dense"]


class Progress(NamedTuple):
    """How far a search has come.

    Attributes:
        depth: The depth, or the cost, that has been reached. With a `best`, no solution costs less.
        states: The states visited.
        memory: The bytes in use.
        filling: While a table of lower bounds is being filled, how many entries that has.
        disk: The bytes in use on disk.
        best: The cost of the cheapest solution that is known, if there is one. It is not yet proved least.
        filled: About how many percent of the table that is being filled are done, from 1 on.
    """

    depth: int
    states: int
    memory: int
    filling: int | None
    disk: int
    best: int | None = None
    filled: int | None = None


class Limits(TypedDict, total=False):
    """The options of every question. `Model` describes them."""

    timeout: float | timedelta | str | None
    max_memory: int | str | None
    threads: int | None
    progress: Callable[[Progress], object] | None


class ModelOptions(Limits, total=False):
    """Those of every question about a model."""

    interpret: bool
    native: bool
    avoid: str | Sequence[str] | None


class GoalOptions(ModelOptions, total=False):
    """Those of a question that heeds the goal."""

    goal: str | None


class SpillOptions(Limits, total=False):
    """Those of a search that may go on past memory."""

    spill: str | PathLike[str] | None
    spill_after: float | timedelta | str | None
    max_disk: int | str | None
    hosts: Sequence[str] | None
    process: int | None
    host_timeout: float | timedelta | str | None


class SearchOptions(ModelOptions, SpillOptions, total=False):
    """Those of `solve` and `explore`."""
