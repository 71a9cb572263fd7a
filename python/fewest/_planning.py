"""Classical planning tasks, in PDDL."""

from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias, Unpack

from fewest import _native
from fewest._answer import Answer, Moves, answer_of, file_of
from fewest._options import Engine, Limits, SpillOptions
from fewest._report import Replay

Pddl: TypeAlias = str | PathLike[str]


def plan(
    domain: Pddl,
    problem: Pddl,
    /,
    *,
    aim: Literal["least", "short", "any"] | None = None,
    improve: Moves | None = None,
    max_cost: int | None = None,
    no_steps: bool = False,
    engine: Engine = "auto",
    derive: Literal["auto", "always", "never"] = "auto",
    tables: str | PathLike[str] | None = None,
    **options: Unpack[SpillOptions],
) -> Answer:
    """Finds a cheapest plan. `print` shows it as a plan file.

    >>> domain = "(define (domain lamps) (:predicates (lit ?l)) (:action light :parameters (?l) :effect (lit ?l)))"
    >>> problem = "(define (problem hall) (:domain lamps) (:objects a b) (:init (lit a)) (:goal (lit b)))"
    >>> [(step.move, step.args) for step in plan(domain, problem).steps]
    [('light', ['b'])]

    The domain and the problem are each a path, or the text itself: a str that has "(define" or a line break. The
    options are as for `Model.solve`, and `timeout` and `max_memory` count reading and grounding too.
    """
    steps = None if improve is None else file_of(improve)
    wanted = {"aim": aim, "max_cost": max_cost, "no_steps": no_steps}
    choices = {**wanted, "engine": engine, "derive": derive, "tables": tables, **options}
    return answer_of(lambda: _native.plan(_text_or_path(domain), _text_or_path(problem), steps, choices))


def validate(domain: Pddl, problem: Pddl, steps: Moves, /, **options: Unpack[Limits]) -> Replay:
    """Plays any planner's plan: an answer, its steps, strs such as "(light b)", or a plan file as a str or a Path."""
    return Replay(_native.validate(_text_or_path(domain), _text_or_path(problem), file_of(steps), options))


def _text_or_path(given: Pddl) -> Pddl:
    is_path = isinstance(given, str) and "\n" not in given and "(define" not in given.lower().replace(" ", "")
    return Path(given) if is_path else given
