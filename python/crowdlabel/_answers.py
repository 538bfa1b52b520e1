"""Comparisons, and answers with several labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._errors import warn
from ._labels import as_input
from ._options import Source, Tuning, check, for_native, listening, refuse
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Ranking(Result[_native.Ranking]):
    """Each thing's score, interval and rank, and each worker's reliability and bias."""

    @property
    def control_effect(self) -> float | None:
        """What one unit of `control` was worth in score."""
        return self._native.control_effect()


class SetFit(Result[_native.SetFit]):
    """A probability for each class of each item. `labels` are joined by a vertical bar."""


def rank(
    comparisons: Any,
    *,
    model: Literal["auto", "bradley-terry"] = "auto",
    prior: Literal["default", "flat"] = "default",
    left: str | None = None,
    right: str | None = None,
    left_wins: str | float | None = None,
    left_score: str | None = None,
    right_score: str | None = None,
    lower_wins: bool = False,
    count: str | None = None,
    cluster: str | None = None,
    scale: Literal["log-odds", "elo"] = "log-odds",
    control: str | None = None,
    skip_self: bool = False,
    **options: Unpack[Source],
) -> Ranking:
    """Ranks things from a table or a file of a worker, two things and the winner.

    `left`, `right` and `label` name those columns if they are not recognised. `left_wins` is the
    winner's code for the first thing, where the codes are such as 0 and 1. With `left_score` and
    `right_score`, the side with the higher number wins, or the lower with `lower_wins`.

    `count` is the column of how many comparisons a row stands for, and `cluster` that of what rows
    share, such as a prompt. `control` is a column of numbers that favour the left, whose effect is
    taken out. `skip_self` leaves out comparisons of a thing with itself, which are otherwise an
    error.
    """
    check(options, Source, "rank")
    given = for_native(
        options,
        model=model,
        prior=prior,
        left=left,
        right=right,
        left_wins=None if left_wins is None else str(left_wins),
        left_score=left_score,
        right_score=right_score,
        lower_wins=lower_wins,
        count=count,
        cluster=cluster,
        scale=scale,
        control=control,
        skip_self=skip_self,
    )
    source, dialect = as_input(comparisons, given)
    with listening(options) as listener:
        native = _native.Ranking.rank(source, _gold(options), given, listener)
    warn(native.warnings())
    return Ranking(native, dialect)


def fit_sets(labels: Any, options: Mapping[str, Any]) -> SetFit:
    refuse(options, [*Tuning.__annotations__, "model", "checked", "probabilities"], "`multi_label`")
    source, dialect = as_input(labels, options)
    with listening(options) as listener:
        native = _native.SetFit.of(source, _gold(options), for_native(options), listener)
    warn(native.warnings())
    return SetFit(native, dialect)


def _gold(options: Mapping[str, Any]) -> _native.Input | None:
    return None if options.get("gold") is None else as_input(options["gold"])[0]
