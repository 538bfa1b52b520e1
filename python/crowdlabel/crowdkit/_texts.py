"""The vote on transcripts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from .. import _native
from .._errors import InputError
from ._answers import select


@dataclass
class ROVER:
    """Aligns each task's texts, and votes on each word. It sets `texts_`.

    `crowdlabel.aggregate(answers="transcripts")` also weighs the workers, and makes fewer errors.
    """

    tokenizer: Callable[[str], list[str]]
    detokenizer: Callable[[list[str]], str]
    silent: bool = True

    def fit(self, data: pd.DataFrame) -> ROVER:
        """Votes on a frame of task and text."""
        data = select(data, ("task", "text")).dropna(subset="text")
        if data["task"].hasnans:
            raise InputError(f"the task is missing in row {data['task'].isna().idxmax()}")
        positions, tasks = data["task"].factorize(sort=True)
        answers: list[list[list[str]]] = [[] for _ in tasks]
        for position, text in zip(positions.tolist(), data["text"].tolist(), strict=True):
            answers[position].append(list(self.tokenizer(text)))
        texts = [self.detokenizer(words) for words in _native.rover(answers)]
        self.texts_ = pd.Series(texts, pd.Index(tasks.tolist(), name="task"), name="agg_text")
        return self

    def fit_predict(self, data: pd.DataFrame) -> pd.Series:
        """Fits, and returns `texts_`."""
        return self.fit(data).texts_
