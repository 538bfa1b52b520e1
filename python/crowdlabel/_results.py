"""Labels as they were read, and fits of every kind."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native, _options
from ._frames import Dialect
from ._notebook import preview
from ._options import Path, Table
from ._tasks import Handle, perform

if TYPE_CHECKING:
    from typing_extensions import Unpack

Same = TypeVar("Same", bound="Result")


class Labels(Handle):
    """Labels as they were read. Every function takes them in place of a table."""

    _native: _native.Labels

    @property
    def table(self) -> Table:
        """A row for each label: item, worker and label."""
        return self._dialect.table(self._native.table())

    @property
    def classes(self) -> list[Any]:
        """The classes, in order."""
        return self._dialect.restored("label", self._native.classes())

    def __getstate__(self) -> tuple[bytes, Dialect]:
        # Any saved fit holds its labels whole, and the vote is the quickest.
        model = ["majority"] if self._native.is_single() else []
        request: dict[str, list[Any]] = {"files": [self._native], "model": model}
        return _native.perform("aggregate", request, None, None).fit().to_bytes(), self._dialect

    def __setstate__(self, state: tuple[bytes, Dialect]) -> None:
        Handle.__init__(self, _native.Fit.from_bytes(state[0]).labels(), state[1])

    def __repr__(self) -> str:
        return f"<Labels: {self._native.size()}>"


class Result(Handle):
    """What every kind of fit can do."""

    _native: _native.Fit

    @cached_property
    def items(self) -> Table:
        """A row for each item, with the columns of the command line."""
        return self._dialect.table(self._native.items())

    @cached_property
    def workers(self) -> Table:
        """A row for each worker, from the most worrying."""
        return self._dialect.table(perform("workers", self, {})[0].table())

    @property
    def labels(self) -> Labels:
        """The answers that were fitted."""
        return Labels(self._native.labels(), self._dialect)

    @property
    def warnings(self) -> list[str]:
        """What to know before trusting the result."""
        return self._native.warnings()

    def save(self, path: Path) -> None:
        """Saves it as the command line does. `load` opens it, with ids and labels as text."""
        self._native.save(os.fspath(path))

    def _successor(self: Same, verb: str, labels: Any, options: Any, **more: Any) -> Same:
        outcome, dialect = perform(verb, labels, options, **more)
        return type(self)(outcome.fit(), dialect)

    def _lines(self) -> list[str]:
        return [type(self).__name__]

    def __repr__(self) -> str:
        return f"<{self._lines()[0]}>"

    def _repr_html_(self) -> str:
        return preview([*self._lines(), *self.warnings], self._native.items())

    def __getstate__(self) -> tuple[bytes, Dialect]:
        return self._native.to_bytes(), self._dialect

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Handle.__init__(self, _native.Fit.from_bytes(state[-2]), state[-1])


class Aggregated(Result):
    def predict(self: Same, labels: Any, **options: Unpack[_options.Predict]) -> Same:
        """Scores new labels, and learns nothing from them."""
        return self._successor("predict", labels, options, fit=self)

    def update(self: Same, labels: Any = None, **options: Unpack[_options.Aggregate]) -> Same:
        """A new fit with the same model and settings, after more labels, `gold` or `checked`."""
        return self._successor("aggregate", labels, options, update=self)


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
    def confusion(self) -> NDArray[np.float64] | None:
        """Workers × classes × labels, if the model has matrices and the labels name their workers.

        Workers are in order of first appearance. The labels are `classes`, then any external ones.
        """
        values = self._native.confusion()
        if values is None or not values.size:
            return None
        return values.reshape(self._native.n_workers(), len(self.classes), -1)

    @property
    def redundancy(self) -> float | None:
        """From 0 to 1, how far an item's labels repeat each other, if the model measures that."""
        return self._native.redundancy()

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
        """The items below this confidence, most doubtful first, with their votes."""
        outcome, dialect = perform("review", self, options, confidence=confidence)
        return dialect.table(outcome.table())

    def _lines(self) -> list[str]:
        return [f"Fit by {self.model}: {self._native.labels().size()}", *self.notes]


def result_of(native: _native.Fit, dialect: Dialect) -> Any:
    return {"Fit": Fit, "SetFit": SetFit, "Ranking": Ranking}[native.kind()](native, dialect)


def load(path: Path) -> Fit | Ranking | SetFit:
    """Opens what `save` or the command line's --save wrote."""
    result: Fit | Ranking | SetFit = result_of(_native.Fit.load(os.fspath(path)), Dialect())
    return result


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for the turn to update a saved file, and keeps it until the block ends.

    Load, update and call `save` inside the block, and no batch is lost to another process that does
    the same, or to the command line. The argument `save` takes the turn itself, so give that only
    outside the block.
    """
    turn = _native.Turn.take(os.fspath(path))
    try:
        yield
    finally:
        turn.end()
