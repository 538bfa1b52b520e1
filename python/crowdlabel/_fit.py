"""Finding each item's class."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._answers import Ranking, SetFit, fit_sets
from ._errors import InputError, warn
from ._frames import Dialect
from ._labels import Labels, as_labels
from ._options import Fitting, Layout, Path, Table, Updating, check, for_native, listening, refuse
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Fit(Result[_native.Fit]):
    """Each item's class and probabilities, and what was learned of the workers."""

    @property
    def model(self) -> str:
        """The model's name."""
        return self._native.model()

    @property
    def labels(self) -> Labels:
        """The labels that were fitted."""
        return Labels(self._native.data(), self._dialect)

    @property
    def classes(self) -> list[Any]:
        """The classes, in order."""
        return self.labels.classes

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """Items × classes, in the order of `items` and `classes`."""
        return self._native.probabilities().reshape(-1, len(self._native.data().classes()))

    @property
    def prevalence(self) -> NDArray[np.float64] | None:
        """The share of each class, if the model has one."""
        return self._native.prevalence()

    @property
    def confusion(self) -> NDArray[np.float64] | None:
        """Workers × classes × labels, if the model has matrices and the labels name their workers.

        Workers are in order of first appearance. The labels are `classes`, then any external ones.
        """
        values, data = self._native.confusion(), self._native.data()
        if values is None or not values.size:
            return None
        return values.reshape(data.n_workers(), len(data.classes()), -1)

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

    def review(self, confidence: float = 0.9) -> Table:
        """The items below this confidence, most doubtful first, with their votes."""
        return self._dialect.table(self._native.review(confidence))

    def predict(self, labels: Any, **options: Unpack[Layout]) -> Fit:
        """Scores new labels, and learns nothing from them."""
        check(options, Layout, "predict")
        batch = as_labels(labels, options, (self._native, False))
        return self._successor(self._native.predict(batch._native), batch)

    def update(self, labels: Any, **options: Unpack[Updating]) -> Fit:
        """A new fit of these labels and the earlier ones, with the same model and settings."""
        check(options, Updating, "update")
        data = as_labels(labels, options, (self._native, True))
        with listening(options) as listener:
            return self._successor(
                self._native.refit(data._native, for_native(options), listener), data
            )

    def _successor(self, native: _native.Fit, data: Labels) -> Fit:
        warn(native.warnings())
        columns = [*data._dialect.columns, *self._dialect.columns]
        return Fit(native, replace(data._dialect, columns=columns))

    def _lines(self) -> list[str]:
        return [f"Fit by {self.model}: {self._native.data().size()}", *self.notes]


@overload
def aggregate(
    labels: Any,
    *,
    multi_label: Literal[False] = False,
    seed: int | None = None,
    **options: Unpack[Fitting],
) -> Fit: ...
@overload
def aggregate(
    labels: Any, *, multi_label: Literal[True], seed: int | None = None, **options: Unpack[Fitting]
) -> SetFit: ...
def aggregate(
    labels: Any, *, multi_label: bool = False, seed: int | None = None, **options: Unpack[Fitting]
) -> Fit | SetFit:
    """Finds each item's class and its probabilities.

    `labels` and the arguments that describe them are those of `read`. `model` is one of
    `models()`, and "auto" by default. Its settings are the command line's, such as `prior`,
    `restarts` and `max_iterations`. `prior_accuracy` is an accuracy or (accuracy, strength), or a
    mapping from workers to those. With `multi_label`, an answer may tick several classes.
    """
    check(options, Fitting, "aggregate")
    return fit_sets(labels, options) if multi_label else as_fit(labels, options, seed)


def as_fit(labels: Any, options: Mapping[str, Any], seed: int | None = None) -> Fit:
    if isinstance(labels, Fit):
        refuse(options, options.keys() - {"progress"}, "a finished fit; give its labels instead")
        return labels
    data, given = as_labels(labels, options), for_native(options, seed=seed)
    with listening(options) as listener:
        native = _native.Fit.of(data._native, given.get("model", "auto"), given, listener)
    warn(native.warnings())
    return Fit(native, data._dialect)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for the turn to update a saved file, and keeps it until the block ends.

    Load, update and save inside the block, and no batch is lost to another process that does the
    same, or to the command line.
    """
    turn = _native.Turn.take(os.fspath(path))
    try:
        yield
    finally:
        turn.end()


def load(path: Path) -> Fit | Ranking | SetFit:
    """Opens what `save` or the command line's --save wrote."""
    try:
        return Fit(_native.Fit.load(os.fspath(path)), Dialect())
    except InputError as error:
        for kind, native in ((Ranking, _native.Ranking), (SetFit, _native.SetFit)):
            try:
                return kind(native.load(os.fspath(path)), Dialect())  # type: ignore[arg-type]
            except InputError:
                continue
        raise error from None
