#!/usr/bin/env python3
"""Time fewest beside hand-written C++, as whole processes taking turns. Their outputs must agree."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
FEWEST = str(ROOT / "target/release/fewest")
LAYERS = str(ROOT / "target/release/examples/layers")

# Each space of baselines.cpp, and the built-in model with the same states.
SPACES = {
    "pancake 10": ["pancake", "--set", "n=10"],
    "sliding 2 5": ["sliding", "--set", "width=2", "--set", "height=5", "--set", "tiles=solved"],
    "hanoi 12": ["hanoi", "--set", "discs=12", "--set", "pegs=4"],
    "lights-out 5": ["lights-out", "--set", "n=5"],
}

Figure = tuple[str, float, float]  # name, ratio, goal


@dataclass(order=True)
class Run:
    seconds: float
    megabytes: float  # never below this script's own
    answers: list[int]


def answers(output: str) -> list[int]:
    if not output.startswith("{"):
        return [int(line.split()[-1]) for line in output.splitlines()]
    found = json.loads(output)
    return list(found["layers"]) if "layers" in found else [found["cost"]]


def timed(command: Sequence[str], text: str) -> Run:
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink:
        source.write(text.encode())
        source.seek(0)
        began = time.perf_counter()
        process = subprocess.Popen(command, stdin=source, stdout=sink)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
        sink.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, answers(sink.read().decode()))


def race(name: str, ours: Sequence[str], rival: Sequence[str], text: str = "", rounds: int = 3) -> float:
    """How many times as fast ours is, by the best run of each."""
    runs = [(timed(ours, text), timed(rival, text)) for _ in range(rounds)]
    our, their = min(run for run, _ in runs), min(run for _, run in runs)
    if our.answers != their.answers:
        sys.exit(f"{name}: the answers differ")
    ratio = their.seconds / our.seconds
    print(f"{name:34} {our.seconds:8.4f} s {our.megabytes:5.0f} MB   rival {their.seconds:8.4f} s", end="")
    print(f" {their.megabytes:5.0f} MB {ratio:8.1f}x", flush=True)
    return ratio


def judge(rival: str, flags: list[str]) -> Iterator[Figure]:
    rng = random.Random(1)
    ours = [FEWEST, "judge", *flags]
    for cases, goal in [(100, 5), (2000, 25)]:
        name = f"rainy day, {cases} cases"
        text = "".join("".join(rng.choices("123456", k=110)) + "\n" for _ in range(2 * cases))
        yield name, race(name, [*ours, "rainy-day"], [rival, "rainy-day-counts"], text, 20), goal
    text = "100000\n" + "".join(f"{s} {t}\n" for s in range(1, 101) for t in range(1, 1001))
    problem = "number-transformation"
    yield "all pairs", race("all pairs", [*ours, problem], [rival, problem], text, 10), 20


def factors(rival: str, flags: list[str]) -> Iterator[Figure]:
    question = ["factors", "6", "100000000"]
    yield "factors", race(" ".join(question), [FEWEST, *question, "--json", *flags], [rival, *question], rounds=2), 25


def engine(rival: str, flags: list[str]) -> Iterator[Figure]:
    for store, theirs, rounds, goal in [("dense", [rival, "array"], 3, 4), ("hash", [LAYERS, "pathfinding"], 2, 7)]:
        ratios = [
            race(f"{store} {s}", [LAYERS, store, *s.split(), *flags], [*theirs, *s.split()], rounds=rounds)
            for s in SPACES
        ]
        yield store, geometric_mean(ratios), goal


def models(rival: str, flags: list[str]) -> Iterator[Figure]:
    ratios = [
        race(space, [FEWEST, "explore", *model, "--json", *flags], [rival, "array", *space.split()])
        for space, model in SPACES.items()
    ]
    yield "models, mean", geometric_mean(ratios), 4.5
    yield "models, worst", min(ratios), 3


def costs(rival: str, flags: list[str]) -> Iterator[Figure]:
    rng, side = random.Random(2), 500
    last = str(side * side - 1)
    solve = [FEWEST, "solve", "--json", "--no-steps", *flags]
    with tempfile.TemporaryDirectory() as scratch:
        grid, roads = f"{scratch}/grid.txt", f"{scratch}/roads.txt"
        Path(grid).write_text("".join("".join(rng.choices("123456789", k=100)) + "\n" for _ in range(100)))
        with open(roads, "w") as file:
            for a in range(side * side):
                near = [b for b in (a - side, a - 1, a + 1, a + side) if 0 <= b < side * side]
                file.writelines(f"{a} {b} {rng.randrange(1, 10_000)}\n" for b in near)
        questions = {
            "tour of 20": ([str(ROOT / "bench/tour.few"), "--set", "towns=20"], ["tour", "20"]),
            "grid, 3,000 by 3,000": (
                ["weighted-grid", "--set", f"map=@{grid}", "--set", "copies=30"],
                ["grid", grid, "30"],
            ),
            "a million roads": (
                ["weighted-graph", "--set", f"edges=@{roads}", "--set", f"target={last}"],
                ["graph", roads, "0", last],
            ),
        }
        ratios = [race(name, [*solve, *ours], [rival, *theirs]) for name, (ours, theirs) in questions.items()]
    yield "costs, mean", geometric_mean(ratios), 3
    yield "costs, worst", min(ratios), 2


def fifteen_puzzles() -> list[list[int]]:
    """The first 20 of the file that FEWEST_BOARDS names, each the last 16 numbers of a line, or else random ones."""
    if path := os.environ.get("FEWEST_BOARDS"):
        return [[int(word) for word in line.split()[-16:]] for line in Path(path).read_text().splitlines()[:20]]
    rng = random.Random(3)
    boards = [rng.sample(range(16), 16) for _ in range(20)]
    for board in boards:
        tiles = [tile for tile in board if tile != 0]
        inversions = sum(a > b for place, a in enumerate(tiles) for b in tiles[place:])
        if (inversions + board.index(0) // 4) % 2 == 0:
            first, second = board.index(1), board.index(2)
            board[first], board[second] = 2, 1
    return boards


def hard(rival: str, flags: list[str]) -> Iterator[Figure]:
    solve, boards = [FEWEST, "solve", "--json", *flags], fifteen_puzzles()
    theirs = [timed([rival, "sliding", "4", *map(str, board)], "") for board in boards]
    with tempfile.TemporaryDirectory() as folder:
        for name, kept, goal in [("15-puzzles, from nothing", [], 3), ("15-puzzles, kept", ["--tables", folder], 10)]:
            sliding = [*solve, "sliding", *kept, "--set", "width=4", "--set", "height=4"]
            ours = [timed([*sliding, "--set", f"tiles={board}"], "") for board in boards]
            if [run.answers for run in ours] != [run.answers for run in theirs]:
                sys.exit(f"{name}: the answers differ")
            our, their = sum(run.seconds for run in ours), sum(run.seconds for run in theirs)
            print(f"{name:34} {our:8.4f} s {max(run.megabytes for run in ours):5.0f} MB   rival {their:8.4f} s")
            yield name, their / our, goal
    for turns in ["D' F2 D L' F' L B L D2 L U2 B' R L", "D' R F' L2 D R U F2 B U2 R2 B R2 F' L'"]:
        name, cube = f"cube, {len(turns.split())} turns", [*solve, "cube", "--set", f"scramble={turns}"]
        yield name, race(name, cube, [rival, "cube", *turns.split()], rounds=1), 1
    pegs = "0 1 3 3 2 2 3 2 2 3 2 2 0 2 2 1"
    hanoi = [*solve, "hanoi", "--set", "pegs=4", "--set", f"from_pegs={pegs}"]
    yield "hanoi", race("hanoi, 16 discs", hanoi, [rival, "hanoi", "12", *pegs.split()], rounds=2), 2


def spill(_rival: str, flags: list[str]) -> Iterator[Figure]:
    """The rival is the same search with memory enough."""
    for name, question, memory, goal in [
        ("hashed, 11 pancakes in 32 MB", ["--set", "n=11", "--store", "hash"], "32M", 0.5),
        ("numbered, 11 pancakes in 3 MB", ["--set", "n=11"], "3M", 0.25),
        ("numbered, 12 pancakes in 64 MB", ["--set", "n=12"], "64M", 0.4),
    ]:
        explore = [FEWEST, "explore", "pancake", "--json", *question, *flags]
        with tempfile.TemporaryDirectory() as folder:
            yield name, race(name, [*explore, "--max-memory", memory, "--spill", folder], explore, rounds=2), goal


def browser(_rival: str, _flags: list[str]) -> Iterator[Figure]:
    """WebAssembly in Node, by its own clock, against the whole command on one thread."""
    subprocess.run([ROOT / "web/build"], check=True, stdout=subprocess.DEVNULL)
    for space, model in SPACES.items():
        node, command = ["node", str(ROOT / "web/explore.js"), *model], [FEWEST, "explore", *model, "--json"]
        runs = [(json.loads(subprocess.check_output(node)), timed([*command, "--threads", "1"], "")) for _ in range(7)]
        if any(found["layers"] != run.answers for found, run in runs):
            sys.exit(f"{space}: the answers differ")
        ours, theirs = min(found["seconds"] for found, _ in runs), min(run.seconds for _, run in runs)
        print(f"{space:34} {ours:8.4f} s   the command {theirs:8.4f} s {ours / theirs:8.1f} times as long", flush=True)
        yield space, theirs / ours, 0.25


RACES: dict[str, Callable[[str, list[str]], Iterator[Figure]]] = {
    group.__name__: group for group in (judge, factors, engine, models, costs, hard, spill, browser)
}


def build_rival(name: str, folder: str) -> str:
    source = {"costs": "costs", "hard": "informed"}.get(name, "baselines")
    rival = f"{folder}/{source}"
    if not Path(rival).exists():
        compiler = ["g++", "-O3", "-march=native", "-std=c++20"]
        subprocess.run([*compiler, str(ROOT / f"bench/{source}.cpp"), "-o", rival], check=True)
    return rival


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="+", choices=RACES)
    parser.add_argument("--threads", help="our number of threads; the rivals always have one")
    arguments = parser.parse_args()
    flags = ["--threads", arguments.threads] if arguments.threads else []
    build = ["cargo", "build", "--release", "--locked", "--quiet"]
    subprocess.run(build, cwd=ROOT, check=True)
    if "engine" in arguments.races:
        subprocess.run([*build, "-p", "fewest-search", "--example", "layers"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        figures = [figure for name in arguments.races for figure in RACES[name](build_rival(name, scratch), flags)]
    for name, ratio, goal in figures:
        print(f"{name}: {ratio:.2f}x (goal {goal}x)")
    return int(any(ratio < goal for _, ratio, goal in figures))


if __name__ == "__main__":
    sys.exit(main())
