#!/usr/bin/env python3
"""Times every command on the shapes that real projects have, at two sizes ten times apart.

It needs only Python and `cargo build --release`, and keeps its files in target/commands.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
# A shape's commands take turns, so that a slow spell of the machine meets them all. The quickest
# run counts, and one that has used up its seconds is not repeated.
ROUNDS, SECONDS = 5, 10

BY_SYSTEM = "--item-data items.csv --by system"
COMMANDS = {
    "aggregate": "aggregate labels.csv -o result.csv",
    "save": "aggregate labels.csv -o result.csv --save saved.fit",
    "predict": "predict saved.fit batch.csv",
    "update": "aggregate batch.csv --update saved.fit",
    "evaluate": "evaluate result.csv --truth truth.csv",
    "convert": "convert labels.csv",
    "workers": "workers labels.csv",
    "review": "review labels.csv",
    "agreement": "agreement labels.csv",
    "next": "next labels.csv --budget 1000",
    "assign": "next labels.csv --budget 1000 --assign",
    "plan": "plan labels.csv",
    "report": "report labels.csv",
    "audit": "audit labels.csv --checked checked.csv",
    "estimate": f"estimate labels.csv {BY_SYSTEM} --checked checked.csv --positive c0",
    "batches": f"workers labels.csv {BY_SYSTEM}",
    "sheet": "review labels.csv --item-data items.csv -o sheet.xlsx",
    "compare": "compare labels.csv --models auto,majority,pooled",
    "sample": "sample labels.csv --model pooled --chains 2 --warmup 50 --draws 50",
}
# Counts name no worker, and converting them writes a row for each of millions of labels.
LEFT_OUT = {"counts": ["convert", "workers", "assign", "batches"], "classes": ["sample"]}
OF_RANKINGS = {
    "rank": "rank labels.csv -o result.csv --save saved.fit",
    "update": "rank batch.csv --update saved.fit",
    **{name: COMMANDS[name] for name in ("evaluate", "workers", "report")},
}
OF_PANELS = {
    "subset": f"{COMMANDS['audit']} --subset",
    "reference": "workers labels.csv --reference w0,w1,w2",
}


def with_option(option: str, *names: str) -> dict[str, str]:
    return {name: f"{COMMANDS[name]} {option}".strip() for name in names}


SHAPES = {
    shape: {name: line for name, line in COMMANDS.items() if name not in LEFT_OUT.get(shape, [])}
    for shape in ("plain", "shuffled", "tested", "tail", "panel", "classes", "wide", "counts")
} | {
    "judges": with_option("", "aggregate", "workers", "agreement", "report") | OF_PANELS,
    "stated": with_option("", "aggregate", "save", "predict", "workers", "report"),
    "comparisons": OF_RANKINGS,
    "league": OF_RANKINGS,
    "draws": {"relabel": "relabel labels.csv"},
    "tags": with_option("--multi-label", "aggregate", "save", "workers", "agreement", "report"),
    **{
        kind: with_option(f"--answers {kind}", "aggregate", "save", "workers", "review", "report")
        | with_option("", "update")
        for kind in ("spans", "boxes", "transcripts")
    },
}
SHAPES["plain"]["simulate"] = "simulate --workers 1000 --items {n_items}"
DAWID_SKENE = "aggregate labels.csv --model dawid-skene -o result.csv"
# One command on two shapes, at the larger size.
CONTRASTS = [
    (COMMANDS["aggregate"], "small_counts", "counts"),
    (COMMANDS["agreement"], "small_patterns", "patterns"),
    ("sample labels.csv", "small_patterns", "patterns"),
    (DAWID_SKENE, "10_classes", "100_classes"),
]

# A command line, a shape, and its number of labels.
Job = tuple[str, str, int]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} | {self.megabytes:.0f}"


def measure(binary: Path, line: str, shape: str, n_labels: int) -> Cost:
    folder = TARGET / "commands" / f"{shape}-{n_labels}"
    # Another process writes the files, since a child's peak memory starts at its parent's.
    if not (folder / "labels.csv").exists():
        subprocess.check_call([sys.executable, HERE / "shapes.py", shape, str(n_labels), folder])
    command = [str(binary), *line.format(n_items=n_labels // 5).split()]
    if shape.endswith("counts") and command[1] != "evaluate":
        command += ["--format", "counts"]
    with (folder / "output").open("w") as output, (folder / "log").open("w") as log:
        began = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        cost = Cost(time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6)
    if status:
        sys.exit(f"{line} failed on {shape}:\n{(folder / 'log').read_text()}")
    return cost


def in_turns(binary: Path, jobs: list[Job], n_rounds: int) -> list[Cost]:
    runs: list[list[Cost]] = [[] for _ in jobs]
    for _ in range(n_rounds):
        for job, costs in zip(jobs, runs, strict=True):
            if sum(cost.seconds for cost in costs) < SECONDS:
                costs.append(measure(binary, *job))
    return [min(costs, key=lambda cost: cost.seconds) for costs in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=10**6, help="the larger size")
    parser.add_argument("--shapes", nargs="+", default=[*SHAPES, "contrasts"])
    parser.add_argument("--commands", nargs="+", help="predict and update need save")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "crowdlabel")
    asked = parser.parse_args()
    binary, sizes = asked.binary.resolve(), (asked.labels // 10, asked.labels)

    print("| Shape | Command | Seconds | MB | ÷ first | Growth of time | of memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for shape in (shape for shape in SHAPES if shape in asked.shapes):
        names = [name for name in SHAPES[shape] if name in (asked.commands or SHAPES[shape])]
        jobs = [(SHAPES[shape][name], shape, n) for name in names for n in sizes]
        costs = in_turns(binary, jobs, asked.rounds)
        for name, small, large in zip(names, costs[::2], costs[1::2], strict=True):
            growth = large.seconds / small.seconds, large.megabytes / small.megabytes
            ratios = f"{large.seconds / costs[1].seconds:.2f} | {growth[0]:.1f} | {growth[1]:.1f}"
            print(f"| {shape} | {name} | {large} | {ratios} |", flush=True)
    for line, *shapes in CONTRASTS if "contrasts" in asked.shapes else []:
        costs = in_turns(binary, [(line, shape, asked.labels) for shape in shapes], asked.rounds)
        name = "dawid-skene" if line == DAWID_SKENE else line.split()[0]
        for shape, cost in zip(shapes, costs, strict=True):
            print(f"| {shape} | {name} | {cost} | {cost.seconds / costs[0].seconds:.2f} | | |")


if __name__ == "__main__":
    main()
