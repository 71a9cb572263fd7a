"""Tasks in PDDL, directly and through `unified-planning`."""

import doctest
import io
from pathlib import Path

import fewest
import fewest.up
import pytest
from unified_planning import shortcuts as up
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.io import PDDLReader

SAMPLES = Path(__file__).parents[2] / "samples"
COSTS = {"couriers-monday": 22, "river-three": 7}


def files(name):
    return SAMPLES / f"{name.split('-')[0]}.pddl", SAMPLES / f"{name}.pddl"


@pytest.mark.parametrize("name", COSTS)
def test_a_plan_is_the_commands_from_paths_or_texts(name, command, printed):
    paths = files(name)
    answer = fewest.plan(*paths)
    assert (answer.status, answer.cost) == ("found", COSTS[name])
    assert answer.to_dict() == printed("plan", *paths)
    assert f"{answer}\n" == command("plan", *paths).stdout
    assert fewest.plan(*map(str, paths)).steps == fewest.plan(*map(Path.read_text, paths)).steps == answer.steps
    for steps in (answer, answer.steps, str(answer), str(answer).splitlines()):
        replayed = fewest.validate(*paths, steps)
        assert (replayed.goal, replayed.cost, replayed.unmet) == (True, answer.cost, None)


def test_a_bad_plan_says_where_and_a_mistake_has_its_place():
    paths = files("river-three")
    replayed = fewest.validate(*paths, ["(ferry goat near far)", "(ferry wolf near far)"])
    assert (replayed.status, replayed.step, replayed.args) == ("illegal", 2, ["wolf", "near", "far"])
    assert fewest.validate(*paths, "").unmet == "(on wolf far)"
    with pytest.raises(fewest.Error, match="did you mean `boat`") as caught:
        fewest.plan(paths[0], paths[1].read_text().replace("(boat", "(baot"))
    assert (caught.value.mistakes[0].source, caught.value.line, caught.value.column) == ("the problem", 5, 11)
    with pytest.raises(fewest.Error, match="cannot read nowhere.pddl"):
        fewest.plan("nowhere.pddl", paths[1])
    stopped = fewest.plan(*paths, max_cost=6)
    assert (stopped.status, stopped.reason, stopped.lower_bound) == ("stopped", "max-cost", 7)


@pytest.mark.parametrize("name", COSTS)
def test_the_engine_gives_plans_that_the_frameworks_own_validator_takes(name):
    problem, log = PDDLReader().parse_problem(*map(str, files(name))), io.StringIO()
    with up.OneshotPlanner(name="fewest") as planner:
        assert planner.supports(problem.kind)
        result = planner.solve(problem, timeout=60, output_stream=log)
        again = planner.solve(problem, warm_start_plan=result.plan)
    assert result.status == again.status == Status.SOLVED_OPTIMALLY
    assert str(COSTS[name]) in log.getvalue().splitlines()[0]
    with up.PlanValidator(name="sequential_plan_validator") as validator:
        validator.skip_checks = True
        assert validator.validate(problem, result.plan)


def test_the_engine_tells_a_proof_from_a_stop_and_from_what_it_lacks():
    problem = PDDLReader().parse_problem(*map(str, files("river-three")))
    with up.OneshotPlanner(name="fewest", params={"max_cost": 3}) as planner:
        assert planner.solve(problem).status == Status.UNSOLVABLE_INCOMPLETELY
    problem.set_initial_value(problem.fluent("eats")(problem.object("wolf"), problem.object("cabbage")), True)
    with up.OneshotPlanner(name="fewest") as planner:
        assert planner.solve(problem).status == Status.UNSOLVABLE_PROVEN
        problem.add_fluent(fuel := up.Fluent("fuel", up.IntType()), default_initial_value=3)
        problem.action("row").add_decrease_effect(fuel, 1)
        assert not planner.supports(problem.kind)
        planner.skip_checks = True
        result = planner.solve(problem)
    assert result.status == Status.UNSUPPORTED_PROBLEM and "numeric fluents" in result.log_messages[0].message


def test_the_example_of_the_engine_runs():
    up.get_environment().credits_stream = None
    assert doctest.testmod(fewest.up) == (0, 7)
