"""What comes back."""

import doctest
import math
import pickle
from html.parser import HTMLParser
from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

import fewest
import pandas
import pytest

LINE = "state n: 0..=5 = 0\nmove up { require n != 4; n += 1 }\nmove leap { require n == 1; n = 5 }\ngoal n == 5"


def test_found_unreachable_and_stopped_are_different_answers():
    found = fewest.load("pancake", stack=[3, 1, 4, 2]).solve(count=True, timeout=10)
    assert (found.status, found.cost, found.paths, found.start) == ("found", 4, 2, {"pile": [3, 1, 4, 2]})
    assert found.steps[0][:3] == ("flip", [2], {"pile": [1, 3, 4, 2]})
    assert repr(found) == "<Answer status='found', cost=4>"
    none = fewest.load("water-jugs", sizes=[2, 4], want=3).solve()
    assert (none.status, none.cost, none.steps, none.reason, none.brief()) == ("unreachable", None, None, None, "-1")
    stopped = fewest.load("hanoi").solve(max_cost=10)
    assert (stopped.status, stopped.reason, stopped.cost, stopped.brief()) == ("stopped", "max-cost", None, "?")
    assert 10 < stopped.lower_bound <= 31


def test_a_promise_that_is_not_proved_gives_a_best_solution_unless_it_is_trusted():
    model = fewest.Model("""
        state at: [0..=1000000; 6] = [0; 6]
        move step(i in 0..6, d in [-1, 1]) { at[i] += d }
        goal at == [30; 6]
        estimate sum(abs(30 - x) for x in at)
    """)
    stopped = model.solve(max_memory="8M")
    assert (stopped.status, stopped.reason, stopped.least_if) == ("stopped", "promise", ["estimate"])
    assert (stopped.cost, stopped.best.cost, len(stopped.best.steps)) == (None, 180, 180)
    assert model.replay(stopped).goal and model.replay(stopped.best).cost == 180
    assert stopped.brief().startswith("<=180 ")
    trusted = model.solve(trust=True)
    assert (trusted.cost, trusted.best) == (180, None)


def test_counts_are_ints_however_large():
    assert fewest.load("lattice-paths", width=60, height=60).solve(count=True).paths == math.comb(120, 60)
    tenfold = fewest.Model("state n: 0..=5000 = 0\nmove up(way in 0..10) { n += 1 }\ngoal n == 5000")
    assert tenfold.solve(count=True, no_steps=True).paths == 10**5000
    endless = fewest.Model("state n: 0..=2 = 0\nmove go(to in 0..=2) { n = to; cost 0 }\ngoal n == 2")
    assert endless.solve(count=True).paths == math.inf


def test_moves_replay_in_every_form(tmp_path):
    model = fewest.load("pancake", stack=[3, 1, 4, 2])
    answer = model.solve(all=True)
    (tmp_path / "moves").write_text(str(model.solve()))
    lines = [f"flip({step.args[0]})" for step in answer.steps]
    for moves in [answer, *answer.solutions, answer.steps, lines, iter(lines), "\n".join(lines), tmp_path / "moves"]:
        replayed = model.replay(moves)
        assert (replayed.status, replayed.cost, replayed.goal) == ("replayed", 4, True)
    assert len(answer.solutions) == 2 and model.replay([]).cost == 0
    illegal = model.replay(["flip(2)", "flip(9)"])
    assert (illegal.status, illegal.step, illegal.args, illegal.state) == ("illegal", 2, [9], {"pile": [1, 3, 4, 2]})
    with pytest.raises(TypeError):
        model.replay([answer.steps[0], "flip(2)"])


def test_states_go_straight_into_a_frame():
    table = fewest.Model(LINE).states()
    frame = pandas.DataFrame(table)
    assert list(frame.columns) == ["n", "cost", "to_goal"]
    assert sorted(frame[frame.to_goal.isna()].n) == [2, 3, 4]
    assert (table.states, table.dead, table.hardest, len(table)) == (6, 3, 2, 6)
    assert table.rows[0] == fewest.Row({"n": 0}, 0, 2) and table[:1] == [{"n": 0, "cost": 0, "to_goal": 2}]
    clash = fewest.Model("state to_goal: 0..9 = 7\ngoal true").states()
    assert list(clash) == [{"state.to_goal": 7, "cost": 0, "to_goal": 0}]


def test_a_question_may_have_its_own_goal_and_leaves_the_model_as_it_was():
    model = fewest.Model("state n: 0..=4 = 0\nmove add(k in 1..=3) { n += k }\ngoal n == 4")
    assert model.solve(goal="n == 3").cost == 1
    assert model.solve(avoid=["n == 1", "n == 2"], count=True).paths == 1
    assert model.explore(avoid="n > 1").layers == [1, 1]
    near = model.solve(count=True, slack=1)
    assert (near.cost, near.paths, near.paths_by_cost) == (2, 6, {2: 3, 3: 3})
    with pytest.raises(fewest.Error, match="unknown name `m`"):
        model.solve(goal="m == 3")


def test_starts_come_hardest_first_with_their_paths():
    text = "state n: 0..=4 = 0\nstart(k in [3, 0]) { n = k }\nmove add(k in 1..=3) { n += k }\ngoal n == 4"
    table = fewest.Model(text).states(only="starts")
    assert list(table) == [{"n": 0, "cost": 0, "to_goal": 2, "paths": 3}, {"n": 3, "cost": 0, "to_goal": 1, "paths": 1}]


def test_a_stopped_table_does_not_pass_for_a_whole_one():
    table = fewest.load("cube").states(max_memory="8M")
    assert (table.status, table.reason, table.rows) == ("stopped", "memory", None)
    assert "memory" in table._repr_html_()
    with pytest.raises(fewest.Error, match="not whole"):
        pandas.DataFrame(table)


def test_a_broken_promise_is_found():
    check = fewest.Model(f"{LINE}\nreversible").check()
    assert (check.status, check.promises, len(check.counterexamples)) == ("failed", ["reversible"], 1)


def test_mistakes_and_faults_have_their_places():
    with pytest.raises(fewest.Error) as caught:
        fewest.Model("state n: 0..=9 = 0\nmove up { n += stpe }\ngoal n")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.line, error.column) == (2, 16)
        assert error.mistakes[0] == fewest.Mistake("unknown name `stpe`", "model", 2, 16) and len(error.mistakes) == 2
    with pytest.raises(fewest.Error, match="zero") as caught:
        fewest.Model("state n: 0..=9 = 0\nmove up { n = 1 / n }\ngoal n == 9").solve()
    assert caught.value.line == 2
    with pytest.raises(fewest.Error, match="1 or more") as caught:
        fewest.factors(0, 5)
    assert caught.value.line is None
    with pytest.raises(fewest.Error, match="whole number"):
        fewest.factors(-1, 5)


def test_what_was_answered_before_an_error_is_kept():
    with pytest.raises(fewest.Error, match="line 3") as caught:
        fewest.judge("lightoj-1141", "2\n6 12\nsix 13\n")
    assert (caught.value.line, caught.value.partial) == (3, "Case 1: 2\n")
    with pytest.raises(fewest.Error, match="zero") as caught:
        fewest.Model(f"{LINE}\nshow text(1 / n)").solve()
    assert caught.value.partial.cost == 2


def test_a_judge_reads_input_as_it_is_saved(tmp_path):
    (tmp_path / "in").write_text("2222\r\n1111\r\n", encoding="utf-16")
    assert fewest.judge("rainy-day", tmp_path / "in") == fewest.judge("rainy-day", "\ufeff2222\r1111") == "1\n"
    with pytest.warns(UserWarning, match="line 3"):
        assert fewest.judge("prime-path", "1\n1033 8179\n1033 1033") == "6\n"
    with pytest.raises(fewest.Error, match="line 2"):
        fewest.judge("number-transformation", "1\n6 5000", strict=True)
    with pytest.raises(fewest.Error, match="rainy-day"):
        fewest.judge("sunny-day", "")


def test_a_report_can_come_back_from_another_process():
    answer = fewest.load("hanoi").solve()
    copy = pickle.loads(pickle.dumps(answer))
    assert (copy.steps, copy.to_dict(), str(copy)) == (answer.steps, answer.to_dict(), str(answer))
    with pytest.raises(fewest.Error, match="pickled"):
        copy.draw()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_a_notebook_shows_steps_and_pictures_and_text_stays_text():
    tag = "<script>alert(1)</script>"
    model = fewest.Model(
        f'state s: [one_of("{tag}"); 25] = "{tag}"\nmove m(x in ["{tag}"]) {{ s[0] = \'a\' }}\ngoal s[0] == \'a\''
    )
    for report in (model.solve(), model.explore(), model.states(), model.replay([])):
        page = Page(report._repr_html_())
        assert "script" not in page.tags and "script>alert(1)</script>" in page.text
    assert f'm("{tag}")' in Page(model.solve()._repr_html_()).text
    for report in (model.solve(), model.explore(), model.states(), fewest.factors(6, 12), fewest.relabel("<a", "a<")):
        assert all("script" not in node.tag for node in ElementTree.fromstring(report.draw()._repr_svg_()).iter())
    long = Page(fewest.load("hanoi", discs=10).solve()._repr_html_())
    assert long.tags.count("tr") == 102 and "and 923 more" in long.text


def test_the_examples_in_the_docs_hold_and_everything_is_described():
    manual = Path(__file__).parents[2] / "docs/python.md"
    results = [doctest.testfile(str(manual), module_relative=False), doctest.testmod(fewest)]
    assert all(result.attempted > 5 and result.failed == 0 for result in results)
    assert all(getattr(fewest, name).__doc__ for name in fewest.__all__)
    assert {"py.typed", "_native.pyi"} <= {file.name for file in resources.files(fewest).iterdir()}
