"""An engine for `unified-planning`, which `pip install "fewest[up]"` brings. Importing this adds it as "fewest".

>>> import fewest.up
>>> from unified_planning.shortcuts import Fluent, InstantaneousAction, OneshotPlanner, Problem
>>> problem, lit, light = Problem("lamp"), Fluent("lit"), InstantaneousAction("light")
>>> light.add_effect(lit, True)
>>> _ = problem.add_fluent(lit, default_initial_value=False), problem.add_action(light), problem.add_goal(lit)
>>> with OneshotPlanner(name="fewest", params={"threads": 1}) as planner:
...     result = planner.solve(problem, timeout=10)
>>> result.status.name, result.plan.actions
('SOLVED_OPTIMALLY', [light])

Its `params` are the options of `fewest.plan`.
"""

import warnings
from typing import IO, Any

from unified_planning import engines
from unified_planning.engines import LogLevel, LogMessage, OptimalityGuarantee, PlanGenerationResult
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.environment import get_environment
from unified_planning.io import PDDLWriter
from unified_planning.model import Problem, ProblemKind
from unified_planning.plans import ActionInstance, SequentialPlan

import fewest

__all__ = ["Engine"]

_FEATURES = {
    "ACTION_BASED",
    "FLAT_TYPING",
    "HIERARCHICAL_TYPING",
    "NEGATIVE_CONDITIONS",
    "DISJUNCTIVE_CONDITIONS",
    "EQUALITIES",
    "EXISTENTIAL_CONDITIONS",
    "UNIVERSAL_CONDITIONS",
    "CONDITIONAL_EFFECTS",
    "FORALL_EFFECTS",
    "STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS",
    "FLUENTS_IN_BOOLEAN_ASSIGNMENTS",
    "PLAN_LENGTH",
    "ACTIONS_COST",
    "STATIC_FLUENTS_IN_ACTIONS_COST",
    "INT_NUMBERS_IN_ACTIONS_COST",
    # A function that was read from PDDL is real, though its values are whole. Any that is not is refused.
    "REAL_NUMBERS_IN_ACTIONS_COST",
    "UNDEFINED_INITIAL_NUMERIC",
}

_STOPS = {"timeout": Status.TIMEOUT, "memory": Status.MEMOUT, "disk": Status.MEMOUT}


class Engine(engines.Engine, engines.mixins.OneshotPlannerMixin):  # type: ignore[misc]
    """Finds cheapest plans. One that is not proved so, under another aim or after a stop, is "satisficing"."""

    def __init__(self, **options: Any) -> None:
        engines.Engine.__init__(self)
        engines.mixins.OneshotPlannerMixin.__init__(self)
        self._options = options

    @property
    def name(self) -> str:
        return "fewest"

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(_FEATURES, version=2)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= Engine.supported_kind())

    @staticmethod
    def satisfies(optimality_guarantee: OptimalityGuarantee) -> bool:
        return True

    def _solve(
        self,
        problem: Problem,
        heuristic: object = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> PlanGenerationResult:
        return self._solve_with_params(problem, heuristic, timeout, output_stream)

    def _solve_with_params(
        self,
        problem: Problem,
        heuristic: object = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
        warm_start_plan: SequentialPlan | None = None,
        **options: Any,
    ) -> PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("fewest derives its own heuristics, and ignores this one", stacklevel=3)
        writer = PDDLWriter(problem, rewrite_bool_assignments=True)
        texts, options = (writer.get_domain(), writer.get_problem()), {"aim": "least", **self._options, **options}
        if timeout is not None:
            options["timeout"] = timeout
        if warm_start_plan is not None:
            options["improve"] = writer.get_plan(warm_start_plan)
        try:
            answer = fewest.plan(*texts, **options)
        except fewest.Error as error:
            messages = [LogMessage(LogLevel.ERROR, str(error))]
            return PlanGenerationResult(Status.UNSUPPORTED_PROBLEM, None, self.name, log_messages=messages)
        if output_stream is not None:
            print(answer, file=output_stream)
        steps, plan = answer.best.steps if answer.best else answer.steps, None
        if steps is not None:
            named = [[writer.get_item_named(word) for word in (step.move, *step.args)] for step in steps]
            plan = SequentialPlan([ActionInstance(action, objects) for action, *objects in named], problem.environment)
        metrics = {name: str(value) for name in ("states", "lower_bound") if (value := getattr(answer, name))}
        return PlanGenerationResult(_status(answer), plan, self.name, metrics)


def _status(answer: fewest.Answer) -> Status:
    if answer.best:
        return Status.SOLVED_SATISFICING
    stopped = _STOPS.get(answer.reason or "", Status.UNSOLVABLE_INCOMPLETELY)
    return {"found": Status.SOLVED_OPTIMALLY, "unreachable": Status.UNSOLVABLE_PROVEN}.get(answer.status, stopped)


if "fewest" not in get_environment().factory.engines:
    get_environment().factory.add_engine("fewest", __name__, "Engine")
