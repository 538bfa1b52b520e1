"""The fit of one class for each item, and saved fits of every kind."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _options
from ._answers import MarkFit, Ranking, SetFit
from ._confusion import Confusion
from ._frames import Dialect
from ._options import Path, Table
from ._result import Aggregated
from ._tasks import perform, turn_of, turns

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Fit(Aggregated):
    """Each item's class and probabilities, and what was learned of the workers."""

    @property
    def model(self) -> str:
        """The model's name."""
        return self._native.model()

    @property
    def classes(self) -> list[Any]:
        """The classes, in order."""
        return self.labels.classes

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """Items × classes, in the order of `items` and `classes`."""
        return self._native.probabilities().reshape(-1, len(self.classes))

    @property
    def prevalence(self) -> NDArray[np.float64] | None:
        """The share of each class, if the model has one."""
        return self._native.prevalence()

    @property
    def confusion(self) -> Confusion | None:
        """Workers × classes × labels, if the model has matrices and the labels name their workers.

        Its `workers`, `classes` and `labels` name the axes, and its `table` lists every cell.
        """
        values = self._native.confusion()
        if values is None or not values.size:
            return None
        native = self._native
        names = [native.worker_names(), native.labels().classes(), native.label_names()]
        return Confusion.of(values, names, self._dialect)

    @property
    def redundancy(self) -> float | None:
        """From 0 to 1, how far an item's labels repeat each other, if the model measures that."""
        return self._native.redundancy()

    @property
    def permutation(self) -> list[int] | None:
        """Where the model's repair of label switching, if any, moved each class, from 0."""
        return self._native.permutation()

    @property
    def copies(self) -> list[list[Any]] | None:
        """The groups of workers who share even their errors, if the model looks for them."""
        groups = self._native.copies()
        if groups is None:
            return None
        return [self._dialect.restored("worker", group) for group in groups]

    @property
    def notes(self) -> list[str]:
        """What the model chose, and why."""
        return self._native.notes()

    def review(self, confidence: float | None = None, **options: Unpack[_options.Review]) -> Table:
        """The items below this confidence, most doubtful first, with a `truth` to fill in."""
        outcome, dialect = perform("review", self, options, confidence=confidence)
        return dialect.table(outcome.table())

    def _lines(self) -> list[str]:
        return [f"Fit by {self.model}: {self._native.labels().size()}", *self.notes]


def result_of(native: _native.Fit, dialect: Dialect) -> Any:
    kinds = {kind.__name__: kind for kind in (Fit, MarkFit, Ranking, SetFit)}
    return kinds[native.kind()](native, dialect)


def load(path: Path) -> Fit | MarkFit | Ranking | SetFit:
    """Opens what `save` or the command line's --save wrote."""
    result: Fit | MarkFit | Ranking | SetFit = result_of(
        _native.Fit.load(os.fspath(path)), Dialect()
    )
    return result


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for the turn to update a saved file, and keeps it until the block ends.

    Load, update and call `save` inside the block, and no batch is lost to another process that does
    the same, or to the command line. The argument `save` takes the turn itself, so give that only
    outside the block.
    """
    turn = _native.Turn.take(os.fspath(path))
    turns.add(turn_of(path))
    try:
        yield
    finally:
        turns.discard(turn_of(path))
        turn.end()
