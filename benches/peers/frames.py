"""Python's `aggregate` on frames, beside the command line's whole run on the same labels.

They take turns, and the quickest run of each counts. It needs no peer, so it also runs on its own.
"""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import crowdlabel
import pandas as pd
import polars as pl
from measure import CROWDLABEL, header, row, seconds, simulate
from run import WORK

N_LABELS = 10**6
N_TURNS = 15


def command(*arguments: str | Path) -> None:
    """Without the launcher of `measure.run`, whose start would count against it."""
    subprocess.run([CROWDLABEL, *map(str, arguments)], check=True, capture_output=True)


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def frame_to_frame(frame: Any) -> None:
    assert len(crowdlabel.aggregate(frame).items) == N_LABELS // 5


def frames(_: Path) -> None:
    labels, result = simulate(N_LABELS), WORK / "result.csv"
    kinds = {
        "pandas": pd.read_csv(labels, dtype=str),
        "pandas, Python's strings": pd.read_csv(labels, dtype=object),
        "polars": pl.read_csv(labels, infer_schema=False),
    }
    runs: list[Callable[[], object]] = [partial(command, "aggregate", labels, "-o", result)]
    for frame in kinds.values():
        runs += [partial(crowdlabel.aggregate, frame), partial(frame_to_frame, frame)]
    turns = [[*map(timed, runs)] for _ in range(N_TURNS)]
    whole, *times = map(min, zip(*turns, strict=True))

    header("10⁶ labels", "`aggregate`", "ratio", "with `items`", "ratio")
    row("the command line", seconds(whole), "", "", "")
    for at, name in enumerate(kinds):
        row(name, *(f"{seconds(it)} | {it / whole:.2f}×" for it in times[2 * at : 2 * at + 2]))


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    frames(WORK)
