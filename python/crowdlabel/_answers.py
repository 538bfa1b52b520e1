"""The fits of other answers than one label."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _options
from ._labels import Labels
from ._result import Aggregated, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SetFit(Aggregated):
    """A probability for each class of each item. An item's are joined by a vertical bar."""


class MarkFit(Result):
    """Each item's spans, boxes or transcript. `items` has a row for each, with its confidence."""

    @property
    def labels(self) -> Labels:
        """The answers that were fitted."""
        return Labels(self._native.labels(), self._dialect)

    def update(self, labels: Any = None, **options: Unpack[_options.Aggregate]) -> MarkFit:
        """A new fit, after more answers or `gold`."""
        return self._successor("aggregate", labels, options, update=self)


class Ranking(Result):
    """Each thing's score, interval and rank, and each worker's reliability and bias."""

    @property
    def control_effect(self) -> float | None:
        """What one unit of `control` was worth in score."""
        return self._native.control_effect()

    def update(self, comparisons: Any = None, **options: Unpack[_options.Rank]) -> Ranking:
        """A new ranking with the same settings, after more comparisons or `gold`."""
        return self._successor("rank", comparisons, options, update=self)
