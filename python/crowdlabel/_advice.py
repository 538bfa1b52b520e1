"""What is asked of a project: of its fit, or of labels with the arguments of `aggregate`."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, cast

from . import _native
from ._answers import Ranking, SetFit, fit_sets, rank
from ._errors import SettingError, warn
from ._fit import Fit, as_fit
from ._labels import as_folded, as_input, as_labels
from ._notebook import Report
from ._options import Fitting, Reading, Source, Table, check, for_native, refuse

if TYPE_CHECKING:
    from typing_extensions import Unpack


def workers(
    labels: Any, *, multi_label: bool = False, comparisons: bool = False, **options: Unpack[Fitting]
) -> Table:
    """Each worker's accuracy, flags and the harm that they do, from labels or any kind of fit.

    With `multi_label` an answer may tick several classes, and with `comparisons` the table is one
    for `rank`.
    """
    check(options, Source if comparisons else Fitting, "workers")
    if isinstance(labels, Ranking | SetFit):
        refuse(options, options, "a fit that has been made")
        return labels.workers
    if comparisons:
        return rank(labels, **cast(Source, options)).workers
    if multi_label:
        return fit_sets(labels, options).workers
    return as_fit(labels, options).workers


def agreement(
    labels: Any,
    *,
    level: Literal["nominal", "ordinal", "interval"] | None = None,
    pairs: bool = False,
    min_items: int = 2,
    multi_label: bool = False,
    seed: int = 0,
    **options: Unpack[Reading],
) -> Any:
    """A dict of Krippendorff's alpha, the kappas and Gwet's AC1, with intervals.

    With `pairs` it is a table of Cohen's kappa for the pairs of workers who share `min_items`.
    With `multi_label`, or for such a fit, alpha has the MASI distance.
    """
    check(options, Reading, "agreement")
    if multi_label and not isinstance(labels, SetFit):
        labels, options = fit_sets(labels, options), {}
    if isinstance(labels, SetFit):
        refuse(
            {**options, "level": level, "pairs": pairs or None},
            [*options, "level", "pairs"],
            "sets",
        )
        alpha, n_items = labels._native.alpha()
        return {"n_items": n_items, "level": "masi", "alpha": alpha}
    data = as_folded(labels.labels if isinstance(labels, Fit) else labels, options)
    warn(data._native.warnings())
    if pairs:
        return data._dialect.table(data._native.pairs(min_items))
    return json.loads(data._native.agreement(min_items, {"level": level, "seed": seed}))


def audit(
    labels: Any,
    *,
    draw: int | None = None,
    level: float = 0.95,
    max_error: float = 0.05,
    subset: bool = False,
    seed: int | None = None,
    **options: Unpack[Fitting],
) -> Table:
    """Draws `draw` random items to check, or says what those in `checked` prove.

    The claims hold with the probability `level`, however wrong the model is. They include the
    confidence above which at most `max_error` is wrong, and with `subset` the fewest workers who
    do as well as all.
    """
    check(options, Fitting, "audit")
    fit = as_fit(labels, options, seed)
    given = {"draw": draw, "level": level, "max_error": max_error, "subset": subset, "seed": seed}
    table, note = fit._native.audit(given)
    warn([note] if note else [])
    return fit._dialect.table(table)


def next(
    labels: Any,
    budget: int,
    *,
    policy: Literal["auto", "opt-kg", "kg", "uniform"] = "auto",
    items: Iterable[Hashable] | None = None,
    skip: Iterable[Hashable] | None = None,
    assign: bool = False,
    exclude: Iterable[Hashable] | None = None,
    max_per_worker: int | None = None,
    seed: int = 0,
    **options: Unpack[Reading],
) -> Table:
    """Says which `budget` labels to buy next, best first.

    `items` adds those without a label yet, and `skip` lists those not to buy for. `assign` names
    a worker for each label, none of `exclude`, and none more than `max_per_worker` times.
    """
    check(options, Reading, "next")
    given = for_native(
        {"budget": budget, "policy": policy, "items": items, "skip": skip, "assign": assign},
        exclude=exclude,
        max_per_worker=max_per_worker,
        seed=seed,
    )
    if not assign:
        refuse(given, ("exclude", "max_per_worker"), "a purchase without `assign`")
    fit = as_fit(labels, options) if isinstance(labels, Fit) else None
    data = fit.labels if fit else as_labels(labels, options)
    requests, warnings = _native.buy(data._native, fit._native if fit else None, given)
    warn(warnings)
    return data._dialect.table(requests)


def plan(
    labels: Any,
    *,
    labels_per_item: Sequence[int] | None = None,
    target: float | None = None,
    budget: int | None = None,
    total_items: int | None = None,
    seed: int | None = None,
    **options: Unpack[Fitting],
) -> Table:
    """Forecasts the accuracy, with a range, at some numbers of `labels_per_item`.

    Or it finds the fewest labels that reach `target`, or says what `budget` more would give.
    `total_items` is the size of the whole project, if the labels are from a pilot.
    """
    check(options, Fitting, "plan")
    if sum(question is not None for question in (labels_per_item, target, budget)) > 1:
        raise SettingError("give only one of `labels_per_item`, `target` and `budget`")
    fit = as_fit(labels, options, seed)
    sizes = (1, 3, 5, 7, 9, 11, 15) if labels_per_item is None else labels_per_item
    given = {"target": target, "budget": budget, "total_items": total_items, "seed": seed}
    outlooks, is_reached = fit._native.plan(list(sizes), given)
    if not is_reached:
        warn([f"by this forecast, more labels from these workers will not reach {target}"])
    return fit._dialect.table(outlooks)


def evaluate(
    result: Any,
    truth: Any,
    *,
    ordinal: bool | None = None,
    classes: Iterable[Hashable] | None = None,
) -> dict[str, Any]:
    """Scores any kind of fit, or a table of item and label, against the truth.

    `truth` is a table of item and truth, a path or a mapping; for a ranking, item and score.
    `ordinal` and `classes` give the order of a table's classes, which adds L1 and L2.
    """
    known, given = as_input(truth)[0], for_native({"ordinal": ordinal, "classes": classes})
    if isinstance(result, Fit | Ranking | SetFit):
        refuse(given, given, "a fit that has been made")
    if isinstance(result, Ranking):
        tau, n_items = result._native.evaluate(known)
        return {"n_items": n_items, "kendall_tau": tau}
    if isinstance(result, SetFit):
        return dict(json.loads(result._native.evaluate(known)))
    if isinstance(result, Fit):
        scores, warnings = result._native.evaluate(known, False)
    else:
        scores, warnings = _native.Fit.from_result(as_input(result)[0], given).evaluate(known, True)
    warn(warnings)
    return dict(json.loads(scores))


def report(
    labels: Any,
    *,
    title: str | None = None,
    confidence: float = 0.9,
    pseudonyms: bool = False,
    level: float = 0.95,
    max_error: float = 0.05,
    seed: int | None = None,
    **options: Unpack[Fitting],
) -> Report:
    """One HTML page on the items, the workers and their agreement.

    An item with at least `confidence` is settled. `pseudonyms` hides the workers' names. `level`
    and `max_error` are those of `audit`.
    """
    check(options, Fitting, "report")
    given = {"title": title, "confidence": confidence, "pseudonyms": pseudonyms, "seed": seed}
    fit = as_fit(labels, options, seed)
    return Report(fit._native.report({**given, "level": level, "max_error": max_error}))
