"""Plain and weighted votes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._errors import InputError, SettingError
from ._answers import COLUMNS, Answers, Classifier, Numbers, agreement, select

# A tie goes to crowd-kit's first column, and pandas 3 no longer sorts the counts that make those.
_COUNTS_ARE_SORTED = int(pd.__version__.split(".")[0]) < 3


@dataclass
class MajorityVote(Classifier):
    """The vote, weighted by `skills` if given. It sets `labels_`, `probas_` and `skills_`."""

    default_skill: float | None = None
    on_missing_skill: str = "error"

    def fit(self, data: pd.DataFrame, skills: pd.Series | None = None) -> MajorityVote:
        """Counts the votes of a frame of task, worker and label."""
        answers = Answers(data, sort=skills is not None or _COUNTS_ARE_SORTED)
        if skills is not None and self.on_missing_skill == "ignore":
            tasks = answers.tasks
            answers = Answers(
                answers.frame[answers.frame["worker"].isin(skills.dropna().index)], True
            )
            if len(lost := tasks.difference(answers.tasks)):
                raise InputError(f"no worker of task {lost[0]!r} has a skill")
        tally = answers.tally(None if skills is None else self._weights(answers, skills))
        self.probas_, self.labels_ = answers.results(tally / tally.sum(axis=1, keepdims=True))
        self.skills_ = agreement(answers.frame, self.labels_, "worker").rename("skill")
        return self

    def _weights(self, answers: Answers, skills: pd.Series) -> Numbers:
        if self.on_missing_skill not in ("error", "ignore", "value"):
            raise SettingError("`on_missing_skill` is one of error, ignore and value")
        if (self.on_missing_skill == "value") != (self.default_skill is not None):
            raise SettingError('`default_skill` and on_missing_skill="value" go together')
        own = skills.reindex(answers.workers).astype(float)
        own = own if self.default_skill is None else own.fillna(self.default_skill)
        if own.hasnans:
            raise InputError(f"worker {own.isna().idxmax()!r} has no skill; see `on_missing_skill`")
        weights: Numbers = own.to_numpy()[answers.worker]
        return weights


class _SkilledVote(Classifier):
    skills_: pd.Series

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Votes with the skills that `fit` found, and returns `labels_`."""
        if not hasattr(self, "skills_"):
            raise SettingError("call fit first")
        vote = MajorityVote().fit(data, self.skills_)
        self.labels_, self.probas_ = vote.labels_, vote.probas_
        return self.labels_

    def predict_proba(self, data: pd.DataFrame) -> pd.DataFrame:
        """As `predict`, and returns `probas_`."""
        self.predict(data)
        return self.probas_

    def fit_predict(self, data: pd.DataFrame, *arguments: Any, **keywords: Any) -> pd.Series:
        return self.fit(data, *arguments, **keywords).predict(data)

    def fit_predict_proba(
        self, data: pd.DataFrame, *arguments: Any, **keywords: Any
    ) -> pd.DataFrame:
        return self.fit(data, *arguments, **keywords).predict_proba(data)


@dataclass
class Wawa(_SkilledVote):
    """A vote weighted by each worker's agreement with the plain vote."""

    def fit(self, data: pd.DataFrame) -> Wawa:
        """Sets `skills_`."""
        self.skills_ = MajorityVote().fit(data).skills_
        return self


@dataclass
class GoldMajorityVote(_SkilledVote):
    """A vote weighted by each worker's accuracy on gold."""

    def fit(self, data: pd.DataFrame, true_labels: pd.Series) -> GoldMajorityVote:
        """Sets `skills_`. A task that occurs several times in `true_labels` accepts each."""
        self.skills_ = agreement(select(data, COLUMNS), true_labels, "worker").rename("skill")
        return self
