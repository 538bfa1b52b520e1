"""Runs a program, and reports its time and memory."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from run import HERE, WORK

CROWDLABEL = WORK.parent / "release" / "crowdlabel"
Argument = str | int | Path

# A child's peak memory starts at its parent's, so a small process launches each one.
LAUNCHER = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: list[str]


def run(*command: Argument) -> Run:
    began = time.perf_counter()
    launch = [sys.executable, "-SI", "-c", LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, capture_output=True, text=True, cwd=WORK, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    *output, kilobytes = done.stdout.split()
    return Run(time.perf_counter() - began, int(kilobytes) * 1024 / 1e6, output)


def crowd_kit(*arguments: Argument) -> Run:
    return run(sys.executable, HERE / "crowd_kit.py", *arguments)


def aggregate(labels: Path, *options: Argument, repeats: int = 1) -> tuple[Run, dict[str, Any]]:
    """The run with the median fitting time, and its summary. The result is in result.csv."""
    runs = []
    for _ in range(repeats):
        outputs = ["-o", "result.csv", "--summary", "summary.json"]
        measured = run(CROWDLABEL, "aggregate", labels, *outputs, *options)
        runs.append((measured, json.loads((WORK / "summary.json").read_text())))
    return sorted(runs, key=lambda pair: pair[1]["seconds"]["fit"])[repeats // 2]


def accuracy(truth: Path) -> str:
    """Of result.csv."""
    scores = run(CROWDLABEL, "evaluate", "result.csv", "--truth", truth, "--json").output
    return f"{json.loads(''.join(scores))['accuracy']:.4f}"


def simulate(n_labels: int, classes: int = 4, workers: int = 1000, skew: int = 0) -> Path:
    """A crowd with 5 labels an item. Its truth is beside it, as .truth."""
    path = WORK / f"crowd-{n_labels}-{classes}-{workers}-{skew}.csv"
    if not path.exists():
        shape: list[Argument] = ["--num-classes", classes, "--workers", workers, "--skew", skew]
        outputs: list[Argument] = ["-o", path, "--truth", path.with_suffix(".truth")]
        run(CROWDLABEL, "simulate", "--items", n_labels // 5, *shape, *outputs)
    return path


def header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|---|{'--:|' * (len(names) - 1)}", flush=True)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def versus(name: str, ours: float, theirs: float, *more: str) -> None:
    ratio = theirs / ours
    row(name, seconds(ours), seconds(theirs), f"{ratio:.{int(ratio < 10)}f}×", *more)
