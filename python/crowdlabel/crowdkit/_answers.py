"""A frame of task, worker and label as numbers, and results in crowd-kit's shapes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _native
from .._errors import InputError, SettingError
from .._inputs import as_inputs

Numbers: TypeAlias = NDArray[np.float64]
COLUMNS = ("task", "worker", "label")


class MissingColumnError(InputError, KeyError):
    """crowd-kit raises a KeyError for this."""


def select(data: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"this takes a pandas frame, not {type(data)}")
    for name in columns:
        if name not in data.columns:
            raise MissingColumnError(f"there is no column {name}")
        if list(data.columns).count(name) > 1:
            raise InputError(f"the table has the column {name} twice")
    return data[list(columns)]


class Answers:
    """Ids are numbered in order of appearance, or sorted. A row without a label is left out."""

    def __init__(self, data: pd.DataFrame, sort: bool = False) -> None:
        data = select(data, COLUMNS)
        self.frame = data.dropna(subset="label") if data["label"].hasnans else data
        coded = [self.frame[name].factorize(sort=sort) for name in COLUMNS]
        for name, (codes, _) in zip(COLUMNS, coded, strict=True):
            if (codes < 0).any():
                raise InputError(f"the {name} is missing in row {self.frame.index[codes < 0][0]}")
        self.task, self.worker, self.label = (np.asarray(codes, np.int64) for codes, _ in coded)
        self.tasks, self.workers, self.labels = (
            ids.rename(name) for name, (_, ids) in zip(COLUMNS, coded, strict=True)
        )

    def native(self, known: dict[int, int] | None = None) -> _native.Labels:
        sizes = [len(self.tasks), len(self.workers), len(self.labels)]
        labels = _native.Labels.from_indices(sizes, [self.task, self.worker, self.label])
        if not known:
            return labels
        gold: dict[str, list[Any]] = {"files": [labels], "gold": as_inputs(known)[0]}
        return _native.perform("convert", gold, None, None).labels()

    def known(self, true_labels: "pd.Series | None") -> dict[int, int]:
        """The classes of the tasks that have one, as positions."""
        if true_labels is None:
            return {}
        truths = true_labels[true_labels.index.isin(self.tasks)].dropna()
        tasks, classes = self.tasks.get_indexer(truths.index), self.labels.get_indexer(truths)
        if (classes < 0).any():
            raise InputError(
                f"`true_labels` has {truths[classes < 0].iloc[0]!r}, which nobody gave"
            )
        return dict(zip(tasks.tolist(), classes.tolist(), strict=True))

    def tally(self, weights: Numbers | None = None) -> Numbers:
        """Tasks × labels."""
        n, k = len(self.tasks), len(self.labels)
        return np.bincount(self.task * k + self.label, weights, n * k).reshape(n, k).astype(float)

    def results(self, probabilities: Numbers) -> tuple[pd.DataFrame, pd.Series]:
        """`probas_` and `labels_`. A tie goes to the first column."""
        shares = probabilities.reshape(len(self.tasks), len(self.labels))
        winners = self.labels.take(shares.argmax(axis=1) if shares.size else [])
        labels = pd.Series(winners, self.tasks, name="agg_label")
        return pd.DataFrame(shares, self.tasks, self.labels), labels


class Classifier:
    labels_: pd.Series
    probas_: pd.DataFrame

    def fit(self, data: pd.DataFrame, *arguments: Any, **keywords: Any) -> Any:
        raise NotImplementedError

    def fit_predict(self, data: pd.DataFrame, *arguments: Any, **keywords: Any) -> pd.Series:
        """Fits, with the arguments of `fit`, and returns `labels_`."""
        self.fit(data, *arguments, **keywords)
        return self.labels_

    def fit_predict_proba(
        self, data: pd.DataFrame, *arguments: Any, **keywords: Any
    ) -> pd.DataFrame:
        """Fits, with the arguments of `fit`, and returns `probas_`."""
        self.fit(data, *arguments, **keywords)
        return self.probas_


def require_defaults(model: Any, *names: str) -> None:
    """Refuses arguments that cannot be honoured."""
    for name in names:
        value, default = getattr(model, name), getattr(type(model), name)
        if value is not default and (default is None or value != default):
            raise SettingError(
                f"{type(model).__name__} cannot honour `{name}`; leave it at {default}"
            )


def agreement(data: pd.DataFrame, truths: pd.Series, by: str | None = None) -> Any:
    """The weighted share of labels that equal a truth of their task. Repeats count once."""
    truths = truths.dropna()
    data = data[data["task"].isin(truths.index) & data["label"].notna()]
    if truths.index.is_unique:
        expected = truths.reindex(data["task"]).to_numpy(object)
        is_right = data["label"].to_numpy(object) == expected
    else:
        accepted = set(truths.items())
        is_right = [pair in accepted for pair in zip(data["task"], data["label"], strict=True)]
    weight = data["weight"] if "weight" in data.columns else 1
    scored = data.assign(weight=weight, score=weight * np.asarray(is_right, bool))
    scored = scored.sort_values("score").drop_duplicates(list(COLUMNS), keep="last")
    totals = (scored if by is None else scored.groupby(by, observed=True))[
        ["score", "weight"]
    ].sum()
    return totals["score"] / totals["weight"]
