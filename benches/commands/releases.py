#!/usr/bin/env python3
"""Times the default model, and the slowest work on many classes, in two builds that take turns.

    benches/commands/releases.py DATA OLD NEW

DATA is the directory of public data, and OLD and NEW are release builds of the command line.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import shapes
from timings import COMMANDS

SHAPES = {
    "10⁷ labels": "--items 2000000 --workers 1000 --num-classes 4",
    "10⁶ labels, 50,000 workers": "--items 200000 --workers 50000 --num-classes 4",
    "10⁶ labels, 100 classes": "--items 200000 --workers 1000 --num-classes 100",
}


def fit_seconds(
    builds: Sequence[str], labels: Path, options: Sequence[str], n_turns: int = 3
) -> list[float]:
    """The quickest fit of each build."""

    def once(build: str) -> float:
        command = [build, "aggregate", str(labels), "-o", "/dev/null", "--summary", "-", *options]
        summary = subprocess.run(command, capture_output=True, check=True).stdout
        return float(json.loads(summary)["seconds"]["fit"])

    turns = [[once(build) for build in builds] for _ in range(n_turns)]
    return [min(times) for times in zip(*turns, strict=True)]


def command_seconds(builds: Sequence[str], line: str, folder: str) -> list[float]:
    """One run of each, since the slower takes a minute."""

    def once(build: str) -> float:
        began = time.perf_counter()
        subprocess.run([build, *line.split()], capture_output=True, check=True, cwd=folder)
        return time.perf_counter() - began

    return [once(build) for build in builds]


def print_row(name: str, old: float, new: float) -> None:
    print(f"| {name} | {old:.3f} s | {new:.3f} s | {old / new:.1f}× |", flush=True)


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    builds = [str(Path(build).resolve()) for build in sys.argv[2:]]
    with (data / "index.csv").open(newline="") as file:
        sets = [row for row in csv.DictReader(file) if row["kind"] in ("crowd", "llm", "weak")]

    print("| Fit | Old | New | Ratio |\n|---|--:|--:|--:|")
    times = []
    for entry in sets:
        options = ["--ordinal"] if entry["ordered"] == "yes" else []
        times.append(fit_seconds(builds, data / entry["name"] / "label.csv", options))
    print_row(f"summed over {len(sets)} public sets", *map(sum, zip(*times, strict=True)))
    with tempfile.TemporaryDirectory() as scratch:
        labels = Path(scratch) / "labels.csv"
        for name, shape in SHAPES.items():
            command = [builds[1], "simulate", *shape.split(), "-o", str(labels)]
            subprocess.run(command, capture_output=True, check=True)
            print_row(name, *fit_seconds(builds, labels, []))

        shape = "--items 200000 --workers 4000 --num-classes 300"
        command_seconds(builds[1:], f"simulate {shape} -o labels.csv", scratch)
        times_of_one = fit_seconds(builds, labels, ["--model", "dawid-skene"], n_turns=1)
        print_row("Dawid-Skene, 10⁶ labels, 4,000 workers, 300 classes", *times_of_one)
        shapes.main("classes", 10**6, Path(scratch))
        compared = command_seconds(builds, COMMANDS["compare"], scratch)
        print_row("`compare`, 10⁵ labels, 1,000 classes", *compared)


if __name__ == "__main__":
    main()
