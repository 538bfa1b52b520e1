"""The Python package beside crowd-kit."""

import sys
import time
from pathlib import Path
from typing import Any

import crowdlabel
import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene
from crowdlabel import crowdkit
from measure import header, run, simulate, versus


def package(_: Path) -> None:
    labels = pd.read_csv(simulate(10**6), header=0, names=["task", "worker", "label"], dtype=str)

    def fitting(model: Any) -> float:
        began = time.perf_counter()
        model(n_iter=50, tol=-np.inf).fit_predict_proba(labels)
        return time.perf_counter() - began

    def importing(name: str) -> float:
        code = f"from time import perf_counter as now; t = now(); import {name}; print(now() - t)"
        return min(float(run(sys.executable, "-c", code).output[0]) for _ in range(3))

    header("From Python", "crowdlabel", "crowd-kit", "ratio")
    theirs = fitting(DawidSkene)
    ours = float(np.median([fitting(crowdkit.DawidSkene) for _ in range(5)]))
    versus("`DawidSkene`, 10⁶ labels with text ids, 50 iterations", ours, theirs)
    began = time.perf_counter()
    len(crowdlabel.aggregate(labels).items)
    versus("`aggregate`, frame to frame, beside that", time.perf_counter() - began, theirs)
    theirs = importing("crowdkit.aggregation")
    for name in ("crowdlabel", "crowdlabel.crowdkit"):
        versus(f"`import {name}`", importing(name), theirs)
