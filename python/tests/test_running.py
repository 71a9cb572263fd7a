"""Options, limits, threads and Ctrl-C."""

import signal
import threading
import time
from datetime import timedelta

import fewest
import pytest

ENDLESS = "state n: 0..9 = 0\nmove spin { while n < 5 { n = 0 } }\ngoal n == 8"


@pytest.mark.parametrize("timeout", [0.05, "50ms", timedelta(milliseconds=50)])
def test_a_stop_is_an_answer(timeout):
    model = fewest.Model(ENDLESS)
    for ask in (model.solve, model.explore, model.states, model.check, lambda **limits: model.replay("spin", **limits)):
        report = ask(timeout=timeout)
        assert (report.status, report.reason) == ("stopped", "timeout")
        assert "time limit" in str(report) and "time" in report._repr_html_()


@pytest.mark.parametrize("size", [8 << 20, "8M"])
def test_memory_is_limited(size):
    explored = fewest.load("cube").explore(max_memory=size)
    assert (explored.reason, explored.layers[:3], explored.complete) == ("memory", [1, 18, 243], False)


def test_options_reach_the_search(tmp_path):
    model = fewest.load("pancake")
    assert [model.solve(**{flag: True}).backend for flag in ("native", "interpret")] == ["native", "interpreter"]
    answer = model.solve(engine="dijkstra", store="hash", no_steps=True, threads=1)
    assert (answer.engine, answer.store, answer.steps) == ("dijkstra", "hash", None)
    assert fewest.load("sliding").solve(derive="always", tables=tmp_path).derived and list(tmp_path.iterdir())
    spilt = fewest.load("pancake", n=9).explore(store="hash", max_memory="4M", spill=tmp_path / "spill")
    assert (spilt.store, sum(spilt.layers)) == ("disk", 362_880)


def test_a_journal_stays_until_its_answer_is_returned(tmp_path):
    def interrupt(_):
        # The search ends meanwhile, and its report is thrown away.
        time.sleep(3)
        raise KeyboardInterrupt

    model, on_disk = fewest.load("pancake", n=10), {"store": "hash", "spill": tmp_path, "spill_after": 0}
    with pytest.raises(KeyboardInterrupt):
        model.explore(progress=interrupt, **on_disk)
    resumed = model.explore(**on_disk)
    assert resumed.resumed_from > 0 and sum(resumed.layers) == 3_628_800 and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {"timeout": -1},
        {"timeout": float("nan")},
        {"max_memory": "lots"},
        {"threads": 0},
        {"engine": "magic"},
        {"count": "no"},
        {"max_cost": True},
        {"progress": True},
        {"native": True, "interpret": True},
        {"all": True, "no_steps": True},
        {"max_disk": "1G"},
        {"process": 0},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fewest.load("pancake").solve(**options)


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="timout"):
        fewest.load("pancake").solve(timout=1)
    with pytest.raises(TypeError, match="count"):
        fewest.load("pancake").explore(count=True)
    with pytest.raises(TypeError, match="max_cost"):
        fewest.factors(6, 12, max_cost=1)


def test_progress_is_watched_on_the_calling_thread_and_can_end_the_search():
    seen = []

    def watch(progress):
        seen.append((threading.current_thread(), progress))
        if len(seen) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        fewest.load("cube").explore(progress=watch)
    assert [thread for thread, _ in seen] == [threading.current_thread()] * 3
    assert seen[-1][1].depth >= 3 and seen[-1][1].states > 1000 and seen[-1][1].memory > 0


@pytest.mark.parametrize("ask", [fewest.Model(ENDLESS).solve, fewest.load("cube").explore])
def test_other_threads_run_meanwhile_and_ctrl_c_interrupts(ask, ctrl_c):
    # The timer is Python code, so it fires only if the search has let go of the GIL.
    reports, began = [], time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        reports.append(ask(timeout=60))
    assert not reports and time.monotonic() - began < 50 and fewest.factors(6, 12).cost == 2


WIDE = """state at: [0..10 ** 6; 6] = [0; 6]
move go(i in 0..6, by in [1, 20]) { at[i] += by }
goal at == [300; 6]"""


def test_a_solution_that_is_not_proved_least_is_bounded_and_can_be_improved():
    model = fewest.Model(WIDE)
    long = [f"go({i}, 1)" for i in range(6) for _ in range(300)]
    given = model.solve(improve=long, aim="any")
    assert (given.status, given.reason, given.cost, given.best.cost) == ("bounded", None, None, 1800)
    short = model.solve(improve=given, timeout=2)
    assert short.status == "bounded" and short.lower_bound < short.best.cost == 90 and "256" in short.obstacle
    assert model.replay(short).goal and short.brief().startswith("<=90 ") and "<svg" in short.draw().svg
    with pytest.raises(fewest.Error, match="the goal is not met"):
        model.solve(improve=long[1:])


def test_an_interruption_has_the_best_solution():
    def watch(progress):
        if progress.best is not None:
            raise KeyboardInterrupt

    model = fewest.Model(WIDE)
    with pytest.raises(KeyboardInterrupt) as raised:
        model.solve(aim="short", timeout=60, progress=watch)
    assert raised.value.partial.reason == "interrupted" and model.replay(raised.value.partial).goal
