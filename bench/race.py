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
    for cases, goal in [(100, 5), (2000, 20)]:
        name = f"rainy day, {cases} cases"
        text = "".join("".join(rng.choices("123456", k=110)) + "\n" for _ in range(2 * cases))
        yield name, race(name, [*ours, "rainy-day"], [rival, "rainy-day-counts"], text, 20), goal
    text = "100000\n" + "".join(f"{s} {t}\n" for s in range(1, 101) for t in range(1, 1001))
    problem = "number-transformation"
    yield "all pairs", race("all pairs", [*ours, problem], [rival, problem], text, 10), 10


def factors(rival: str, flags: list[str]) -> Iterator[Figure]:
    question = ["factors", "6", "100000000"]
    yield "factors", race(" ".join(question), [FEWEST, *question, "--json", *flags], [rival, *question], rounds=2), 15


def engine(rival: str, flags: list[str]) -> Iterator[Figure]:
    for store, theirs, rounds, goal in [("dense", [rival, "array"], 3, 3), ("hash", [LAYERS, "pathfinding"], 2, 4)]:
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
    yield "models, mean", geometric_mean(ratios), 2
    yield "models, worst", min(ratios), 0.7


RACES: dict[str, Callable[[str, list[str]], Iterator[Figure]]] = {
    group.__name__: group for group in (judge, factors, engine, models)
}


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
        rival = f"{scratch}/baselines"
        source = str(ROOT / "bench/baselines.cpp")
        subprocess.run(["g++", "-O3", "-march=native", "-std=c++17", source, "-o", rival], check=True)
        figures = [figure for name in arguments.races for figure in RACES[name](rival, flags)]
    for name, ratio, goal in figures:
        print(f"{name}: {ratio:.1f}x (goal {goal}x)")
    return int(any(ratio < goal for _, ratio, goal in figures))


if __name__ == "__main__":
    sys.exit(main())
