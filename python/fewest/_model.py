"""Models, and the questions about them."""

import json
from collections.abc import Mapping
from keyword import iskeyword
from os import PathLike
from typing import Any, Literal, Unpack

from fewest import _native
from fewest._answer import Answer, Moves, answer_of, file_of
from fewest._options import Engine, GoalOptions, SearchOptions, Setting, Store
from fewest._report import Check, Exploration, Replay
from fewest._table import Table


class Model:
    """A model in the .few language, checked, with its parameters set.

    >>> model = Model('''
    ...     param target = 10
    ...     state n: 0..=target = 1
    ...     move add { n += 1 }
    ...     move double { n *= 2 }
    ...     goal n == target
    ... ''', target=100)
    >>> model.solve().cost
    8

    A parameter takes a value of its default's type, made of ints, bools, strs, lists and tuples; a str is never read
    as code. One that takes a text also takes its lines, or its numbers, as a list. A `Path` is read, as by
    `--set NAME=@FILE`. A name that Python reserves takes an underscore: `from_`.

    Questions may be asked from any threads at once. Each releases the GIL, heeds Ctrl-C, and takes these options:

        timeout: Seconds, a timedelta, or a time such as "500ms".
        max_memory: Bytes, or a size such as "2G". The default is most of what is free.
        threads: The default is one for each core.
        progress: A function that is called with a `Progress` about ten times a second, on the calling thread. If it
            raises an exception, the search ends with that.
        interpret, native: Never compile the model to native code, or always.
        goal: A condition in the model's language that replaces its goal. `explore` has no use for one.
        avoid: One such condition or several, whose states are never entered.

    `solve` and `explore` also take `spill`, `spill_after`, `max_disk`, `hosts`, `process` and `host_timeout`, to go on
    past memory.
    """

    def __init__(self, text: str, /, **parameters: Setting) -> None:
        self._load("model", text, parameters)

    def _load(self, name: str, text: str, parameters: Mapping[str, Setting]) -> None:
        self._native = _native.Model(name, text, [(_unreserved(key), value) for key, value in parameters.items()])

    @property
    def text(self) -> str:
        """Its text."""
        return self._native.text

    def __repr__(self) -> str:
        return f"<Model {self._native.name!r}>"

    def solve(
        self,
        *,
        goal: str | None = None,
        aim: Literal["least", "short", "any"] | None = None,
        improve: Moves | None = None,
        count: bool = False,
        all: bool | int = False,
        slack: int | None = None,
        max_cost: int | None = None,
        no_steps: bool = False,
        trust: bool = False,
        engine: Engine = "auto",
        store: Store = "auto",
        derive: Literal["auto", "always", "never"] = "auto",
        tables: str | PathLike[str] | None = None,
        **options: Unpack[SearchOptions],
    ) -> Answer:
        """Finds the cheapest moves from any start to any goal.

        If Ctrl-C or `progress` ends a search that has a solution, the exception has the answer so far as `partial`.

        Args:
            aim: "least", the default, wants a proof. "short" looks for ever shorter solutions until `timeout`, by
                default for 10 seconds, and "any" ends with the first. Either may give the status "bounded".
            improve: A solution to begin from, in any form that `replay` takes. The aim is then "short" by default.
            count: Count the cheapest sequences.
            all: List so many of them, or for True 100, and count them too.
            slack: Count or list those too that cost up to this much more, and repeat no state.
            max_cost: Look only for solutions that cost at most this.
            no_steps: Leave the moves out, which saves memory.
            trust: Let the answer rest on a `reversible`, `estimate` or `symmetry` that cannot be proved. A false one
                makes it wrong.
            engine, store: The order in which states are visited, and how they are kept.
            derive: When to work out lower bounds from the rules.
            tables: A folder in which the tables of those bounds are kept for later questions.
        """
        wanted = {"count": count, "all": all, "slack": slack, "max_cost": max_cost, "no_steps": no_steps}
        method = {"trust": trust, "engine": engine, "store": store, "derive": derive, "tables": tables}
        moves = None if improve is None else file_of(improve)
        return answer_of(lambda: self._native.solve(moves, {"goal": goal, "aim": aim, **wanted, **method, **options}))

    def explore(
        self,
        *,
        depth: int | None = None,
        engine: Engine = "auto",
        store: Store = "auto",
        **options: Unpack[SearchOptions],
    ) -> Exploration:
        """Counts the states at each least number of moves from the starts, up to `depth` if one is given."""
        return Exploration(self._native.explore({"depth": depth, "engine": engine, "store": store, **options}))

    def states(
        self,
        *,
        only: Literal["best", "goal", "dead", "hardest", "starts"] | None = None,
        trust: bool = False,
        **options: Unpack[GoalOptions],
    ) -> Table:
        """Lists every state that can be reached, going on past goals, with its least costs from a start and to a goal.

        `only` keeps those on a cheapest route, the goals, the dead ends, those farthest from a goal, or the starts.
        Those come hardest first, and have their `paths`. `trust` is as for `solve`, and bears only on "best".
        """
        return Table(self._native.states({"only": only, "trust": trust, **options}))

    def check(self, *, max_states: int = 1_000_000, **options: Unpack[GoalOptions]) -> Check:
        """Looks for faults, and tests `reversible`, `estimate` and `symmetry`, in about so many states."""
        return Check(self._native.check({"max_states": max_states, **options}))

    def replay(self, moves: Moves, /, **options: Unpack[GoalOptions]) -> Replay:
        """Plays moves: those of an answer, its steps, strs such as "flip(3)", or a file of moves as a str or a Path."""
        return Replay(self._native.replay(file_of(moves), options))

    def evaluate(self, expression: str, /) -> Any:
        """The value of a constant, or of an expression at the first start, as `check --print` gives it."""
        return json.loads(self._native.evaluate(expression))


def load(model: str | PathLike[str], /, **parameters: Setting) -> Model:
    """Loads a .few file, or else the built-in model of that name. The parameters are as for `Model`.

    >>> load("water-jugs", sizes=[3, 5], want=4).solve().cost
    6
    """
    loaded = Model.__new__(Model)
    loaded._load(*_native.find(model), parameters)
    return loaded


def models() -> dict[str, str]:
    """The name of each built-in model, and what it is for."""
    return dict(_native.models())


def _unreserved(name: str) -> str:
    return name[:-1] if name.endswith("_") and iskeyword(name[:-1]) else name
