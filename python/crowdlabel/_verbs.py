"""A function for each command. One that describes a project takes its labels, or its fit."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from . import _options
from ._answers import MarkFit, Ranking, SetFit
from ._fit import Fit, result_of
from ._labels import Labels
from ._notebook import Report
from ._options import Table
from ._tasks import OPTIONS, perform

if TYPE_CHECKING:
    from typing_extensions import Unpack


def models() -> list[str]:
    """The name of every model."""
    return [*OPTIONS["aggregate"]["model"][1]]


def read(labels: Any, **options: Unpack[_options.Convert]) -> Labels:
    """Reads labels in any layout of the command line.

    `labels` is a pandas, polars or Arrow table, a path or a list of paths, or a NumPy matrix of
    items × workers in which NaN, None or `missing` is no label.

    `item`, `worker` and `label` name columns that are not recognised. `classes` declares the
    classes and their order, `ordinal` says that the order matters, and `external` lists labels
    that are never the truth. `gold` has known classes, and `checked` those of a random sample:
    a table of item and truth, a path, or a mapping. `probabilities` is a classifier's output, or
    a list of several. `progress` is True, or is called with a stage, its steps done and its total.
    `keep` copies columns about the items into results, from the labels' table or from `item_data`.
    """
    outcome, dialect = perform("convert", labels, options)
    return Labels(outcome.labels(), dialect)


def convert(labels: Any, **options: Unpack[_options.Convert]) -> Table:
    """The votes as they were read: item, worker and label."""
    return _table("convert", labels, options)


@overload
def aggregate(
    labels: Any = None,
    *,
    multi_label: Literal[False] = False,
    answers: None = None,
    all_questions: Literal[False] = False,
    **options: Unpack[_options.Aggregate],
) -> Fit: ...
@overload
def aggregate(
    labels: Any = None, *, multi_label: Literal[True], **options: Unpack[_options.Aggregate]
) -> SetFit: ...
@overload
def aggregate(
    labels: Any = None, *, answers: _options.MarkKind, **options: Unpack[_options.Aggregate]
) -> MarkFit: ...
@overload
def aggregate(
    labels: Any, *, all_questions: Literal[True], **options: Unpack[_options.Aggregate]
) -> dict[str, Fit]: ...
def aggregate(labels: Any = None, **options: Any) -> Any:
    """Finds each item's class and its probabilities.

    `labels` and the arguments that describe them are those of `read`. `model` is one of
    `models()`, and "auto" by default. Its settings are the command line's, such as `prior`,
    `restarts` and `max_iterations`. `prior_accuracy` is an accuracy or (accuracy, strength), or a
    mapping from workers to those. With `multi_label`, an answer may tick several classes. With
    `all_questions`, the result has a fit for each question.

    With `answers`, each answer is "spans" of a text, "boxes" on an image, or "transcripts". Then
    `to` writes spans as "bio" or boxes as "coco", in the file `output`.
    """
    outcome, dialect = perform("aggregate", labels, options)
    if options.get("all_questions"):
        return {name: Fit(fit, dialect) for name, fit in outcome.questions()}
    return result_of(outcome.fit(), dialect)


def rank(comparisons: Any = None, **options: Unpack[_options.Rank]) -> Ranking:
    """Ranks things from a table or a file of a worker, two things and the winner.

    `left`, `right` and `label` name those columns if they are not recognised. `left_wins` is the
    winner's code for the first thing, where the codes are such as 0 and 1. With `left_score` and
    `right_score`, the side with the higher number wins, or the lower with `lower_wins`.

    `count` is the column of how many comparisons a row stands for, and `cluster` that of what rows
    share, such as a prompt. `control` is a column of numbers that favour the left, whose effect is
    taken out. `skip_self` leaves out comparisons of a thing with itself, which are otherwise an
    error.
    """
    outcome, dialect = perform("rank", comparisons, options)
    return Ranking(outcome.fit(), dialect)


def predict(fit: Any, labels: Any, **options: Unpack[_options.Predict]) -> Fit | SetFit:
    """Scores new labels with a fit, a saved one, or a table of worker, truth, label and prob."""
    outcome, dialect = perform("predict", labels, options, fit=fit)
    prediction: Fit | SetFit = result_of(outcome.fit(), dialect)
    return prediction


def workers(labels: Any, **options: Unpack[_options.Workers]) -> Table:
    """Each worker's accuracy, flags and the harm that they do, from labels or any kind of fit.

    With `multi_label` an answer may tick several classes, and with `comparisons` the table is one
    for `rank`.

    With `reference`, a list of three or more people, it says whether each other worker can replace
    them. With `by`, a column about the items, it has each worker in each batch, and flags those
    who get worse.
    """
    return _table("workers", labels, options)


def review(
    labels: Any, confidence: float | None = None, **options: Unpack[_options.Review]
) -> Table:
    """The items below this confidence, most doubtful first, with an empty `truth` to fill in.

    Give the filled table to `update` as `gold`. With `output`, it is also written, as xlsx or CSV.
    """
    return _table("review", labels, options, confidence=confidence)


def agreement(labels: Any, **options: Unpack[_options.Agreement]) -> Any:
    """A dict of Krippendorff's alpha, the kappas and Gwet's AC1, with intervals.

    With `pairs` it is a table of Cohen's kappa for the pairs of workers who share `min_items`.
    With `multi_label`, or for such a fit, alpha has the MASI distance. With `answers`, it has the
    F1 or the word error rate between two workers.
    """
    outcome, dialect = perform("agreement", labels, options)
    return dialect.table(outcome.table()) if options.get("pairs") else json.loads(outcome.json())


def audit(labels: Any, **options: Unpack[_options.Audit]) -> Table:
    """Draws `draw` random items to check, or says what those in `checked` prove.

    The column `statement` says each claim in words, and why a number is missing. The claims hold
    with the probability `level`, however wrong the model is. They include the confidence above
    which at most `max_error` is wrong, and with `subset` the fewest workers who do as well as all.
    With `cost`, a table or a mapping of each worker's, those are the cheapest.

    `by` spreads a draw over the groups that some columns about the items name. Keep its column
    `sampling_weight` when you fill in the truth.
    """
    return _table("audit", labels, options)


def estimate(labels: Any, **options: Unpack[_options.Estimate]) -> Table:
    """Each group's share of each class, with intervals that hold however wrong the judges are.

    `by` names the groups, by columns of the labels' table or of `item_data`. The intervals rest on
    the random sample in `checked`. `positive` gives the share of some classes together, and `mean`
    the mean rating. `against` gives each other group less that one. `cluster` is a column of what
    items share, such as a prompt.
    """
    return _table("estimate", labels, options)


def next(labels: Any, budget: int, **options: Unpack[_options.Next]) -> Table:
    """Says which `budget` labels to buy next, best first.

    `items` adds those without a label yet, and `skip` lists those not to buy for: each is
    some ids, a table, or a `pathlib.Path`. `assign` names a worker for each label, none of
    `exclude`, and none more than `max_per_worker` times.
    """
    return _table("next", labels, options, budget=budget)


def plan(labels: Any, **options: Unpack[_options.Plan]) -> Table:
    """Forecasts the accuracy, with a range, at some numbers of `labels_per_item`.

    Or it finds the fewest labels that reach `target`, or says what `budget` more would give.
    `total_items` is the size of the whole project, if the labels are from a pilot.
    """
    return _table("plan", labels, options)


def evaluate(result: Any, truth: Any, **options: Unpack[_options.Evaluate]) -> dict[str, Any]:
    """Scores any kind of fit, or a table of item and label, against the truth.

    `truth` is a table of item and truth, a path or a mapping; for a ranking, item and score.
    `ordinal` and `classes` give the order of a table's classes, which adds L1 and L2.
    """
    outcome, _ = perform("evaluate", None, options, result=result, truth=truth)
    return dict(json.loads(outcome.json()))


def compare(labels: Any, **options: Unpack[_options.Compare]) -> Table:
    """Fits several `models`, or all that apply, and scores them against any `truth`."""
    return _table("compare", labels, options)


def report(labels: Any, **options: Unpack[_options.Report]) -> Report:
    """One HTML page on the result, its items and its workers, from answers or a fit of any kind.

    An item with at least `confidence` is settled. `pseudonyms` hides the workers' names. `level`
    and `max_error` are those of `audit`. With `by`, it opens with the rates of `estimate`. The
    result's `pictures` has each picture by its name.
    """
    return Report(*perform("report", labels, options)[0].page())


class Crowd(NamedTuple):
    """Simulated labels, and each item's true class."""

    labels: Table
    truth: Table


def simulate(**options: Unpack[_options.Simulate]) -> Crowd:
    """Draws a synthetic crowd of `workers`, who give `items` their `labels_per_item`."""
    outcome, dialect = perform("simulate", None, options)
    return Crowd(dialect.table(outcome.table()), dialect.table(outcome.truth()))


def _table(verb: str, labels: Any, options: Any, **more: Any) -> Table:
    outcome, dialect = perform(verb, labels, options, **more)
    return dialect.table(outcome.table())
