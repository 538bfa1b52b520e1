#!/usr/bin/env python3
"""Holds one build against another, after a change that should alter neither results nor speed.

    benches/commands/builds.py results OLD NEW DATA
    benches/commands/builds.py times OLD NEW [SHAPE:COMMAND ...]

OLD and NEW are release builds of the command line, and DATA is the directory of public data.
A few turns leave much noise in a time, so name the rows that stand out to give them many more.
"""

import csv
import subprocess
import sys
from pathlib import Path

from timings import SHAPES, measure

N_TURNS = 5
N_CLOSE_TURNS = 25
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


def times(builds: list[Path], rows: list[str]) -> None:
    print("| Shape | Command | Old | New | New ÷ old |\n|---|---|--:|--:|--:|")
    for shape, commands in SHAPES.items():
        for name, line in commands.items():
            is_asked = f"{shape}:{name}" in rows or not rows
            # Other commands read what these write, and each build saves a fit of its own.
            if not is_asked and name not in ("aggregate", "save"):
                continue
            n_turns = 1 if not is_asked else N_CLOSE_TURNS if rows else N_TURNS
            lines = [line.replace("saved.fit", f"{it}.fit") for it in ("old", "new")]
            turns = [
                [measure(*job, shape, N_LABELS).seconds for job in zip(builds, lines, strict=True)]
                for _ in range(n_turns)
            ]
            old, new = map(min, zip(*turns, strict=True))
            if is_asked:
                print(f"| {shape} | {name} | {old:.3f} | {new:.3f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["results", old, new, data]:
            results([Path(old).resolve(), Path(new).resolve()], Path(data))
        case ["times", old, new, *rows]:
            times([Path(old).resolve(), Path(new).resolve()], rows)
        case _:
            sys.exit(__doc__)
