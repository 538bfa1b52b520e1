"""The fits of comparisons, and of answers with several labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _options
from ._result import Aggregated, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SetFit(Aggregated):
    """A probability for each class of each item. An item's are joined by a vertical bar."""


class Ranking(Result):
    """Each thing's score, interval and rank, and each worker's reliability and bias."""

    @property
    def control_effect(self) -> float | None:
        """What one unit of `control` was worth in score."""
        return self._native.control_effect()

    def update(self, comparisons: Any = None, **options: Unpack[_options.Rank]) -> Ranking:
        """A new ranking with the same settings, after more comparisons or `gold`."""
        return self._successor("rank", comparisons, options, update=self)
