"""Answers with several labels."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .._errors import InputError
from ._answers import COLUMNS, Classifier, select
from ._votes import MajorityVote


@dataclass
class BinaryRelevance:
    """Decides on each label apart, by a copy of `base_aggregator`.

    It sets `labels_`, which has a list for each task, and `aggregators_`, which has the copies.
    """

    base_aggregator: Classifier = field(default_factory=MajorityVote)

    def fit(self, data: pd.DataFrame) -> BinaryRelevance:
        """Fits a frame of task, worker and label, in which each label is a list."""
        data = select(data, COLUMNS).dropna(subset="label")
        for row, labels in data["label"].items():
            if not pd.api.types.is_list_like(labels):
                raise InputError(f"the label in row {row} is {labels!r}, and must be a list")
        answers = [set(labels) for labels in data["label"]]
        self.aggregators_: dict[Any, Classifier] = {}
        found: dict[Any, list[Any]] = {}
        for label in sorted(set().union(*answers)):
            aggregator = self.aggregators_[label] = deepcopy(self.base_aggregator)
            ticks = data.assign(label=[int(label in answer) for answer in answers])
            for task, is_ticked in aggregator.fit_predict(ticks).items():
                found.setdefault(task, []).extend([label] if is_ticked else [])
        found = found or {task: [] for task in data["task"]}
        self.labels_ = pd.Series(found, dtype=object).rename_axis("task")
        return self

    def fit_predict(self, data: pd.DataFrame) -> pd.Series:
        """Fits, and returns `labels_`."""
        return self.fit(data).labels_
