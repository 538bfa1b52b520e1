"""`rank` beside crowd-kit's noisy Bradley-Terry model and evalica's plain one."""

import subprocess
import time
from pathlib import Path

import evalica
import numpy as np
import pandas as pd
from crowdkit.aggregation import NoisyBradleyTerry
from measure import CROWDLABEL, Argument, header, row, versus
from run import WORK
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

SETS = ("rank_nfl2010", "rank_presidents", "rank_us_cities", "readability")
PLAIN = ("--model", "bradley-terry", "--prior", "flat")


def ours(path: Path, *options: Argument) -> float:
    """The seconds from file to file. The result is in result.csv."""
    command = (CROWDLABEL, "rank", path, "-o", "result.csv", "--skip-self", *options)
    began = time.perf_counter()
    for _ in range(5):
        subprocess.run([*map(str, command), "-q"], check=True, cwd=WORK)
    return (time.perf_counter() - began) / 5


def by_evalica(pairs: pd.DataFrame, tolerance: float = 1e-6) -> pd.Series:
    winners = np.where(pairs.winner == pairs.left, evalica.Winner.X, evalica.Winner.Y)
    sides = (pairs.left.tolist(), pairs.right.tolist(), winners.tolist())
    scores = np.log(evalica.bradley_terry(*sides, tolerance=tolerance, limit=100_000).scores)
    return scores - scores.mean()


def strongly_connected(pairs: pd.DataFrame) -> pd.DataFrame:
    losers = pairs.left + pairs.right - pairs.winner
    size = max(pairs.left.max(), pairs.right.max()) + 1
    wins = coo_array((np.ones(len(pairs)), (pairs.winner, losers)), shape=(size, size))
    parts = connected_components(wins, connection="strong")[1]
    is_in = parts == np.bincount(parts).argmax()
    return pairs[is_in[pairs.left] & is_in[pairs.right] & (pairs.left != pairs.right)]


def rankings(data: Path) -> None:
    path = WORK / "pairs.csv"
    header("Plain Bradley-Terry", "largest difference from evalica")
    for name in SETS:
        pairs = strongly_connected(pd.read_csv(data / name / "label.csv"))
        pairs.to_csv(path, index=False)
        ours(path, *PLAIN)
        scores = pd.read_csv(WORK / "result.csv", index_col="item").score
        row(name, f"{(scores - by_evalica(pairs, 1e-12)).abs().max(skipna=False):.0e}")

    header("Ranking", "crowdlabel", "peer", "ratio")
    readability = data / "readability" / "label.csv"
    began = time.perf_counter()
    NoisyBradleyTerry().fit(pd.read_csv(readability).rename(columns={"winner": "label"}))
    theirs = time.perf_counter() - began
    versus("`readability`, crowd-kit's noisy model", ours(readability), theirs)

    rng, n = np.random.default_rng(0), 10**6
    for size in (100, 2000):
        left, strengths = rng.integers(size, size=n), rng.normal(size=size)
        right = (left + rng.integers(1, size, size=n)) % size
        winner = np.where(strengths[left] - strengths[right] > rng.logistic(size=n), left, right)
        pd.DataFrame({"left": left, "right": right, "winner": winner}).to_csv(path, index=False)
        began = time.perf_counter()
        by_evalica(pd.read_csv(path))
        theirs = time.perf_counter() - began
        versus(f"10⁶ comparisons of {size} things, evalica", ours(path, *PLAIN), theirs)
