"""The library's own models, in crowd-kit's shape."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .. import _native
from .._errors import UnsupportedError, warn
from .._inputs import texts
from .._progress import listening
from ._answers import Answers, Classifier, Numbers, require_defaults


class _Native(Classifier):
    def _fit(
        self, answers: Answers, model: str, known: dict[int, int] | None = None, **given: Any
    ) -> _native.Fit:
        progress = given.pop("progress", None)
        settings = {name: texts(value) for name, value in given.items() if value is not None}
        request: dict[str, list[Any]] = {
            "files": [answers.native(known)],
            "model": [model],
            **settings,
        }
        with listening(progress) as listener:
            fit = _native.perform("aggregate", request | settings, None, listener).fit()
        self.probas_, self.labels_ = answers.results(fit.probabilities())
        return fit


def _learned(values: Numbers | None) -> Numbers:
    if values is None:
        raise UnsupportedError("the model did not estimate this for so large a problem")
    return values


@dataclass
class Auto(_Native):
    """crowdlabel's default model. It sets `labels_`, `probas_`, `priors_` and `skills_`."""

    def fit(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> Auto:
        """Fits a frame of task, worker and label. A skill is the expected share of right labels."""
        answers = Answers(data)
        warn(self._fit(answers, "auto", answers.known(true_labels)).warnings())
        self.priors_ = self.probas_.mean().rename("prior")
        right = self.probas_.to_numpy()[answers.task, answers.label]
        skills = np.bincount(answers.worker, right) / np.bincount(answers.worker)
        self.skills_ = pd.Series(skills, answers.workers, name="skill")
        return self


@dataclass
class GLAD(_Native):
    """GLAD by L-BFGS, in at most `n_iter` × `m_step_max_iter` steps.

    It sets `labels_`, `probas_`, `alphas_`, `betas_`, and the last value of `loss_history_`.
    """

    n_iter: int = 100
    tol: float = 1e-5
    silent: bool = True
    labels_priors: pd.Series | None = None
    alphas_priors_mean: pd.Series | None = None
    betas_priors_mean: pd.Series | None = None
    m_step_max_iter: int = 25
    m_step_tol: float = 0.01

    def fit(self, data: pd.DataFrame) -> GLAD:
        """Fits a frame of task, worker and label."""
        require_defaults(
            self, "labels_priors", "alphas_priors_mean", "betas_priors_mean", "m_step_tol"
        )
        answers, steps = Answers(data), self.n_iter * self.m_step_max_iter
        fit = self._fit(
            answers, "glad", max_iterations=steps, tolerance=self.tol, progress=not self.silent
        )
        self.probas_ = self.probas_.sort_index().sort_index(axis=1).rename_axis(columns="variable")
        self.labels_ = self.labels_.sort_index()
        self.tasks_, self.workers_ = answers.tasks.array, answers.workers.array
        self.alphas_ = pd.Series(_learned(fit.learned("ability")), answers.workers, name="alpha")
        self.betas_ = pd.Series(_learned(fit.learned("easiness")), answers.tasks, name="beta")
        self.priors_ = pd.Series(1 / len(answers.labels), answers.labels.rename(None))
        self.loss_history_ = [fit.objective()]
        return self


@dataclass
class MACE(_Native):
    """MACE by variational Bayes. It sets `labels_`, `probas_`, `spamming_` and `thetas_`."""

    n_restarts: int = 10
    n_iter: int = 50
    method: str = "vb"
    smoothing: float = 0.1
    default_noise: float = 0.5
    alpha: float = 0.5
    beta: float = 0.5
    random_state: int = 0
    verbose: int = 0

    def fit(self, data: pd.DataFrame) -> MACE:
        """Fits a frame of task, worker and label. Workers are in order of appearance."""
        require_defaults(self, "method", "smoothing", "default_noise", "alpha", "beta")
        answers = Answers(data)
        settings = {
            "restarts": self.n_restarts - 1,
            "max_iterations": self.n_iter,
            "seed": self.random_state,
        }
        fit = self._fit(answers, "mace", None, progress=self.verbose > 0, **settings)
        self.probas_ = self.probas_.rename_axis(columns=None)
        competence, k = _learned(fit.learned("competence")), len(answers.labels)
        self.spamming_ = np.column_stack([1 - competence, competence])
        # A label's chance under any other class than its own is that of guessing it.
        guesses = _learned(fit.confusion()).reshape(-1, k, k).min(axis=1)
        self.thetas_ = guesses / guesses.sum(axis=1, keepdims=True)
        self.theta_priors_ = np.tile([self.alpha, self.beta], (len(competence), 1))
        self.strategy_priors_ = np.full(guesses.shape, 10.0)
        return self
