"""Comparisons, whose label is the winner's id. `crowdlabel.rank` also has ties and intervals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import _native
from .._errors import InputError
from .._frames import Codes
from ._answers import Numbers, select


def _numbered(data: pd.DataFrame) -> tuple[Codes, Codes, Codes, pd.Index]:
    """The left things, the right ones and the winners, as positions among the sorted ids."""
    data = select(data, ("left", "right", "label"))
    codes, ids = pd.concat([data[name] for name in data.columns]).factorize(sort=True)
    left, right, winner = codes.reshape(3, -1)
    if (is_bad := (left < 0) | (right < 0) | ((winner != left) & (winner != right))).any():
        raise InputError(f"in row {data.index[is_bad][0]}, the label is not one of two things")
    return left, right, winner, ids.rename(None)


@dataclass
class BradleyTerry:
    """Sets `scores_`, which sum to 1.

    As in crowd-kit 1.4.2, any positive `tol` stops it after two updates. With 0 it makes `n_iter`.
    """

    n_iter: int
    tol: float = 1e-5

    def fit(self, data: pd.DataFrame) -> BradleyTerry:
        """Fits a frame of left, right and label."""
        left, right, winner, ids = _numbered(data)
        n, games = len(ids), np.where(left == right, 2.0, 1.0)
        wins, scores = np.bincount(winner, games, n), np.ones(n) / max(n, 1)
        for _ in range(min(self.n_iter, 2) if self.tol > 0 else self.n_iter):
            rates = games / (scores[left] + scores[right])
            scores = wins / (np.bincount(left, rates, n) + np.bincount(right, rates, n))
            scores /= scores.sum()
        self.scores_ = pd.Series(scores, ids, name="agg_score")
        self.loss_history_: list[float] = []
        return self

    def fit_predict(self, data: pd.DataFrame) -> pd.Series:
        """Fits, and returns `scores_`."""
        return self.fit(data).scores_


@dataclass
class NoisyBradleyTerry:
    """A worker compares, or picks a side by habit. Sets `scores_`, `skills_` and `biases_`."""

    n_iter: int = 100
    tol: float = 1e-5
    regularization_ratio: float = 1e-5
    random_state: int = 0

    def fit(self, data: pd.DataFrame) -> NoisyBradleyTerry:
        """Fits a frame of worker, left, right and label."""
        left, right, winner, ids = _numbered(data)
        worker, workers = select(data, ["worker"])["worker"].factorize(sort=True)
        if not len(worker) or (worker < 0).any():
            raise InputError("this needs comparisons, each with its worker")
        n, m, side = len(ids), len(workers), np.where(winner == left, 1.0, -1.0)

        def objective(point: Numbers) -> tuple[float, Numbers]:
            scores, habits, skills = np.split(point, [n, n + m])
            careful = _logistic(skills)[worker]
            by_merit = _logistic(side * (scores[left] - scores[right]))
            by_habit = _logistic(side * habits[worker])
            chance = careful * by_merit + (1 - careful) * by_habit
            merit_slope = side * careful * by_merit * (1 - by_merit) / chance
            # Each thing has won and lost once against one with a score of 0, at this weight.
            ratio = self.regularization_ratio
            penalty = ratio * (np.logaddexp(0, scores) + np.logaddexp(0, -scores)).sum()
            slopes = (
                np.bincount(left, merit_slope, n)
                - np.bincount(right, merit_slope, n)
                - ratio * np.tanh(scores / 2),
                np.bincount(worker, side * (1 - careful) * by_habit * (1 - by_habit) / chance, m),
                np.bincount(worker, careful * (1 - careful) * (by_merit - by_habit) / chance, m),
            )
            return float(penalty - np.log(chance).sum()), -np.concatenate(slopes, dtype=float)

        start = np.random.default_rng(self.random_state).random(n + 2 * m).tolist()
        best = _logistic(_native.minimize(objective, start, self.n_iter, self.tol))
        self.scores_ = pd.Series(best[:n], ids.rename("label"), name="agg_score")
        self.biases_ = pd.Series(best[n : n + m], workers.rename(None), name="bias")
        self.skills_ = pd.Series(best[n + m :], workers.rename(None), name="skill")
        return self

    def fit_predict(self, data: pd.DataFrame) -> pd.Series:
        """Fits, and returns `scores_`."""
        return self.fit(data).scores_


def _logistic(values: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-values.clip(-300, 300))))
