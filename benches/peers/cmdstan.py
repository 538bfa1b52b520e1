"""Builds and runs the Stan model, from the same vote start as crowdlabel."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Argument, run
from run import HERE, WORK

PROGRAM = WORK / "dawid_skene"


def build() -> None:
    source = HERE / "dawid_skene.stan"
    if not PROGRAM.exists() or PROGRAM.stat().st_mtime < source.stat().st_mtime:
        shutil.copy(source, WORK)
        prefix = WORK / "cmdstan"
        make: list[Argument] = ["make", "-C", prefix / "bin" / "cmdstan", "STAN_NO_RANGE_CHECKS=1"]
        run("micromamba", "run", "-p", prefix, *make, PROGRAM)


def prepare(labels: Path, strength: int) -> None:
    """Writes the data and the start, for crowdlabel's default prior times `strength`."""
    every, diagonal = 0.3 * strength, 1.0 * strength
    table = pd.read_csv(labels)
    item, worker, label = (pd.factorize(table[name], sort=True)[0] for name in table)
    n_items, n_workers, n_classes = (int(column.max()) + 1 for column in (item, worker, label))
    sizes = {"n_items": n_items, "n_workers": n_workers, "n_classes": n_classes}
    columns = {"item": item, "worker": worker, "label": label}
    data = {name: (column + 1).tolist() for name, column in columns.items()}
    rest = {"n_labels": len(table), "every": every, "on_diagonal": diagonal}
    (WORK / "stan.json").write_text(json.dumps({**sizes, **rest, **data}))

    shares = np.zeros((n_items, n_classes))
    np.add.at(shares, (item, label), 1)
    shares /= shares.sum(1, keepdims=True)
    # Stan cannot start from a probability of zero.
    counts = np.full((n_workers, n_classes, n_classes), every or 0.01)
    counts += diagonal * np.eye(n_classes)
    np.add.at(counts.transpose(0, 2, 1), (worker, label), shares[item])
    start = {"tau": shares.mean(0).tolist(), "pi": (counts / counts.sum(2)[..., None]).tolist()}
    (WORK / "start.json").write_text(json.dumps(start))


def optimize() -> tuple[float, float]:
    """The seconds taken, and the objective reached."""
    files = ["data", "file=stan.json", "init=start.json", "output", "file=stan.csv", "sig_figs=12"]
    done = run(PROGRAM, "optimize", *files, "random", "seed=1")
    return done.seconds, output("stan.csv")["lp__"].iloc[-1]


def output(name: str) -> pd.DataFrame:
    return pd.read_csv(WORK / name, comment="#")


def effective_size(chains: np.ndarray) -> float:
    """Of chains × draws, by the method that crowdlabel's sampler reports."""
    halves = chains.reshape(2 * len(chains), -1)
    n = halves.shape[1]
    centered = halves - halves.mean(1, keepdims=True)
    covariance = np.mean([np.correlate(h, h, "full")[n - 1 :] / n for h in centered], axis=0)
    overall = covariance[0] + halves.mean(1).var(ddof=1)
    correlation = 1 - (covariance[0] * n / (n - 1) - covariance) / overall
    correlation[0] = 1
    pairs = np.minimum.accumulate(correlation[: n // 2 * 2].reshape(-1, 2).sum(1))
    return float(halves.size / max(2 * pairs[pairs > 0].sum() - 1, 1 / np.log10(halves.size)))
