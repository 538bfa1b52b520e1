"""crowd-kit's EM, with its floors and its rule for stopping, on the library's pass."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import _native
from .._errors import InputError, SettingError
from ._answers import Answers, Classifier, Numbers

FLOOR = 1e-10


@dataclass
class DawidSkene(Classifier):
    """Sets `labels_`, `probas_`, `priors_`, `errors_` and `loss_history_`."""

    n_iter: int = 100
    tol: float = 1e-5
    initial_error_strategy: str | None = None

    def fit(
        self,
        data: pd.DataFrame,
        true_labels: pd.Series | None = None,
        initial_error: pd.DataFrame | None = None,
    ) -> DawidSkene:
        """Fits a frame of task, worker and label, from the vote."""
        answers = Answers(data)
        n, k = len(answers.tasks), len(answers.labels)
        shares, known = answers.tally(), answers.known(true_labels)
        shares /= shares.sum(axis=1, keepdims=True)
        shares[list(known)] = np.eye(k)[list(known.values())]
        self.loss_history_: list[float] = []
        if not n:
            self.probas_, self.labels_ = answers.results(shares)
            self.priors_, self.errors_ = pd.Series(dtype=float, name="prior"), pd.DataFrame()
            return self

        # Counts and errors are workers × true classes × labels. Only the observed rows exist.
        rows, shape = answers.worker * k + answers.label, (len(answers.workers), k)
        workers, labels = np.divmod(pd.unique(rows), k)
        index = pd.MultiIndex.from_arrays(
            [answers.workers.take(workers), answers.labels.take(labels)]
        )
        floors = np.zeros((shape[0], 1, k))
        floors[workers, 0, labels] = FLOOR
        by_class = (
            np.bincount(rows, column[answers.task], floors.size) for column in shares.T.copy()
        )
        counts = np.stack([column.reshape(shape) for column in by_class], axis=1, dtype=float)
        if initial_error is not None and self.initial_error_strategy is not None:
            counts, floors_at_start = self._started(counts, floors, initial_error, answers, index)
        else:
            floors_at_start = floors
        priors, errors = shares.mean(axis=0), self._errors(counts, floors_at_start)

        if self.n_iter > 0:
            kernel = _native.Pass.per_worker(answers.native(known))
            priors, errors = self._climb(kernel, priors, errors, floors)
            shares = kernel.posteriors()
        self.probas_, self.labels_ = answers.results(shares)
        self.priors_ = pd.Series(priors, answers.labels, name="prior")
        is_text = isinstance(answers.labels.dtype, pd.StringDtype)
        classes = answers.labels if is_text else answers.labels.astype(object)
        self.errors_ = pd.DataFrame(errors[workers, :, labels], index, classes.rename(None))
        self._finish(answers)
        return self

    def _climb(
        self, kernel: _native.Pass, priors: Numbers, errors: Numbers, floors: Numbers
    ) -> tuple[Numbers, Numbers]:
        log_priors, log_errors, last = _logs(np.maximum(priors, FLOOR)), _logs(errors), -np.inf
        for _ in range(self.n_iter):
            log_likelihood, sizes, flat = kernel.run(log_priors, log_errors)
            entropy = log_likelihood - sizes @ log_priors - (flat * log_errors).sum()
            counts = flat.reshape(errors.shape)
            priors, errors = sizes / sizes.sum(), self._errors(counts, floors)
            log_priors, log_errors = _logs(np.maximum(priors, FLOOR)), _logs(errors)
            # crowd-kit's bound has the prior once for each label, not for each task.
            joint = (flat * log_errors).sum() + counts.sum(axis=0).sum(axis=1) @ log_priors
            self.loss_history_.append(float((joint + entropy) / flat.sum()))
            if self.loss_history_[-1] - last < self.tol:
                break
            last = self.loss_history_[-1]
        return priors, errors

    def _errors(self, counts: Numbers, floors: Numbers) -> Numbers:
        counts = np.maximum(counts, floors)
        errors: Numbers = counts / counts.sum(axis=2, keepdims=True)
        return errors

    def _finish(self, answers: Answers) -> None:
        pass

    def _started(
        self,
        counts: Numbers,
        floors: Numbers,
        given: pd.DataFrame,
        answers: Answers,
        index: pd.MultiIndex,
    ) -> tuple[Numbers, Numbers]:
        """The first counts with `initial_error`, whose rows exist for that step."""
        if self.initial_error_strategy not in ("assign", "addition"):
            raise SettingError("`initial_error_strategy` is assign or addition")
        if list(given.index.names) != ["worker", "label"]:
            raise InputError("the index of `initial_error` must be worker and label")
        if self.initial_error_strategy == "assign":
            if len(absent := index[~index.isin(given.index)]):
                raise InputError(f"`initial_error` has no row for {absent[0]}")
            if (given <= 1).all(axis=None) and not np.allclose(given.groupby("worker").sum(), 1):
                raise InputError("a worker's columns of `initial_error` do not sum to 1")
            counts = np.zeros_like(counts)
        given = given[given.index.get_level_values("worker").isin(answers.workers)]
        workers = answers.workers.get_indexer(given.index.get_level_values("worker"))
        labels = answers.labels.get_indexer(given.index.get_level_values("label"))
        if (labels < 0).any() or not given.columns.isin(answers.labels).all():
            raise InputError("`initial_error` has a label that nobody gave")
        counts[workers, :, labels] += (
            given.reindex(columns=answers.labels).fillna(0).to_numpy(float)
        )
        floors = floors.copy()
        floors[workers, 0, labels] = FLOOR
        return counts, floors


@dataclass
class OneCoinDawidSkene(DawidSkene):
    """Dawid-Skene with one accuracy for each worker. It also sets `skills_`."""

    def fit(self, data: pd.DataFrame) -> OneCoinDawidSkene:  # type: ignore[override]
        """Fits a frame of task, worker and label, from the vote."""
        super().fit(data)
        return self

    def _errors(self, counts: Numbers, floors: Numbers) -> Numbers:
        k = counts.shape[1]
        self._skills = np.trace(counts, axis1=1, axis2=2) / counts.sum(axis=(1, 2))
        skills = self._skills[:, None, None]
        errors: Numbers = np.where(np.eye(k, dtype=bool), skills, (1 - skills) / max(k - 1, 1))
        return errors.clip(FLOOR, 1 - FLOOR)

    def _finish(self, answers: Answers) -> None:
        self.skills_ = pd.Series(self._skills, answers.workers, name="skill")


def _logs(values: Numbers) -> Numbers:
    """Flat, with 0 in the rows that do not exist."""
    logs: Numbers = np.log(np.where(values > 0, values, 1.0))
    return logs.ravel()
