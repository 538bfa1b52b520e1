#!/usr/bin/env python3
"""Holds one build against another, after a change that should alter neither results nor speed.

    benches/commands/builds.py results OLD NEW DATA
    benches/commands/builds.py times OLD NEW

OLD and NEW are release builds of the command line, and DATA is the directory of public data.
"""

import csv
import subprocess
import sys
from pathlib import Path

from timings import SHAPES, measure

N_TURNS = 5
N_LABELS = 10**6
OF_CLASSES = [
    "aggregate",
    "aggregate --model dawid-skene",
    "workers --json",
    "agreement --json",
    "plan --json",
    "next --budget 200",
    "audit --draw 20",
]
COMMANDS = {
    **dict.fromkeys(("crowd", "llm", "weak"), OF_CLASSES),
    "multilabel": [f"{it} --multi-label" for it in ("aggregate", "workers --json", "agreement")],
    "pairwise": ["rank", "workers --json"],
}


def results(builds: list[Path], data: Path) -> None:
    with (data / "index.csv").open(newline="") as file:
        sets = list(csv.DictReader(file))
    n_same = 0
    for entry in sets:
        for command in COMMANDS.get(entry["kind"], []):
            line = [*command.split(), str(data / entry["name"] / "label.csv")]
            old, new = (subprocess.run([it, *line], capture_output=True) for it in builds)
            if (old.returncode, old.stdout) != (new.returncode, new.stdout):
                print(f"{entry['name']}: {command} differs", flush=True)
            elif old.returncode:
                print(f"{entry['name']}: {command} fails in both", flush=True)
            else:
                n_same += 1
    print(f"{n_same} results are the same, byte for byte")


def times(builds: list[Path]) -> None:
    print("| Shape | Command | Old | New | New ÷ old |\n|---|---|--:|--:|--:|")
    for shape, commands in SHAPES.items():
        quickest: dict[tuple[str, Path], float] = {}
        # A build runs all its commands in turn, since some read the fit that it saved.
        for build in builds * N_TURNS:
            for name, line in commands.items():
                seconds = measure(build, line, shape, N_LABELS).seconds
                quickest[name, build] = min(seconds, quickest.get((name, build), seconds))
        for name in commands:
            old, new = (quickest[name, build] for build in builds)
            print(f"| {shape} | {name} | {old:.3f} | {new:.3f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    match [*sys.argv[1:2], *(Path(it).resolve() for it in sys.argv[2:])]:
        case ["results", Path() as old, Path() as new, Path() as data]:
            results([old, new], data)
        case ["times", Path() as old, Path() as new]:
            times([old, new])
        case _:
            sys.exit(__doc__)
