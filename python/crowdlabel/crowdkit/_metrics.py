"""crowd-kit's measures of data and workers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._errors import InputError, warn
from ._answers import COLUMNS, Answers, Numbers, agreement, select
from ._votes import MajorityVote


def consistency(
    answers: pd.DataFrame, workers_skills: Any = None, aggregator: Any = None, by_task: bool = False
) -> Any:
    """The probability of each task's aggregated label, given the workers' skills, or its mean."""
    aggregator = aggregator or MajorityVote()
    labels, coded = aggregator.fit_predict(answers), Answers(answers, sort=True)
    chances = _chances(coded, _skills_of(aggregator) if workers_skills is None else workers_skills)
    products = pd.DataFrame(chances).groupby(coded.task).prod().to_numpy()
    own = products[np.arange(len(products)), coded.labels.get_indexer(labels.reindex(coded.tasks))]
    totals = products.sum(axis=1)
    shares = pd.Series(own / np.where(totals > 0, totals, 1), coded.tasks)
    return shares if by_task else shares.mean()


def uncertainty(
    answers: pd.DataFrame,
    workers_skills: Any = None,
    aggregator: Any = None,
    compute_by: str = "task",
    aggregate: bool = True,
) -> Any:
    """The entropy of each task's or worker's labels, smoothed by the skills, or its mean."""
    coded = Answers(answers)
    if workers_skills is None:
        workers_skills = (
            _skills_of(aggregator.fit(answers)) if aggregator else pd.Series(1.0, coded.workers)
        )
    groups = pd.Index(answers[compute_by][answers["label"].notna()])
    totals = pd.DataFrame(_chances(coded, workers_skills)).groupby(groups, observed=True).sum()
    shares = totals.div(totals.sum(axis=1), axis=0)
    entropies = -(shares * np.log(shares.where(shares > 0, 1))).sum(axis=1)
    return entropies.mean() if aggregate else entropies


def alpha_krippendorff(
    answers: pd.DataFrame, distance: Callable[[Any, Any], float] | None = None
) -> float:
    """Krippendorff's alpha. By default, different labels are 1 apart."""
    coded = Answers(answers)
    counts, labels = coded.tally(), coded.labels.tolist()
    counts = counts[counts.sum(axis=1) > 1]
    if len(labels) == 1:
        return 1.0
    if not len(counts):
        raise InputError("no task has two labels")
    apart = np.array(
        [[distance(a, b) if distance else a != b for a in labels] for b in labels], float
    )
    observed = ((counts @ apart * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    totals = counts.sum(axis=0)
    return float(1 - observed * (totals.sum() - 1) / (totals @ apart @ totals)) if observed else 1.0


def accuracy_on_aggregates(
    answers: pd.DataFrame, aggregator: Any = None, aggregates: Any = None, by: str | None = None
) -> Any:
    """The share of the labels that agree with the aggregated ones, in all or `by` a column."""
    select(answers, COLUMNS)
    if aggregates is None:
        aggregates = (aggregator or MajorityVote()).fit_predict(answers)
    return agreement(answers, aggregates, by)


def entropy_threshold(
    answers: pd.DataFrame, workers_skills: Any = None, percentile: float = 10, min_answers: int = 2
) -> pd.DataFrame:
    """The answers, less those of the workers whose labels vary least."""
    judged = answers[answers.groupby("worker")["label"].transform("count") >= min_answers]
    entropies = uncertainty(judged, workers_skills, compute_by="worker", aggregate=False)
    dull = entropies.index[entropies <= np.percentile(entropies, percentile)]
    kept = answers[~answers["worker"].isin(dull)]
    if len(kept) <= len(answers) // 2:
        warn(["half of the answers or more were removed; lower `percentile` or `min_answers`"])
    return kept


def _skills_of(aggregator: Any) -> pd.Series:
    if not hasattr(aggregator, "skills_"):
        raise InputError(f"{type(aggregator).__name__} has no skills; give `workers_skills`")
    return aggregator.skills_


def _chances(answers: Answers, skills: pd.Series) -> Numbers:
    """Answers × classes: the chance of each answer under each class."""
    own, k = skills.reindex(answers.workers).astype(float), len(answers.labels)
    if own.hasnans:
        raise InputError(f"`workers_skills` has none for {own.isna().idxmax()!r}")
    right: Numbers = own.to_numpy()[answers.worker, None]
    is_given: NDArray[np.bool_] = answers.label[:, None] == np.arange(k)
    return np.where(is_given, right, (1 - right) / max(k - 1, 1))
