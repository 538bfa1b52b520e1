"""The workers' confusion matrices, with their names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import Dialect, NativeTable
from ._notebook import preview
from ._options import Table


class Confusion(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of workers × classes × labels that knows the names along each axis.

    Whatever is computed from it is a plain array.
    """

    _names: Sequence[list[str]] = ()
    _dialect: Dialect

    @classmethod
    def of(
        cls, values: NDArray[np.float64], names: Sequence[list[str]], dialect: Dialect
    ) -> Confusion:
        """From the probabilities, and the names of the workers, the classes and the labels."""
        named = values.reshape([len(axis) for axis in names]).view(cls)
        named._names, named._dialect = names, dialect
        return named

    @property
    def workers(self) -> list[Any]:
        """The first axis, in order of first appearance."""
        return self._dialect.restored("worker", self._names[0])

    @property
    def classes(self) -> list[Any]:
        """The second axis: the item's true class."""
        return self._dialect.restored("label", self._names[1])

    @property
    def labels(self) -> list[Any]:
        """The third axis: what the worker says. Any external labels follow the classes."""
        return self._dialect.restored("label", self._names[2])

    @property
    def table(self) -> Table:
        """A row for each worker, truth and label, with its prob. `predict` takes such a table."""
        return self._dialect.table(self._columns())

    def _columns(self) -> NativeTable:
        positions = np.indices(self.shape, np.int64).reshape(3, -1)
        axes = zip(("worker", "truth", "label"), self._names, positions, strict=True)
        columns: NativeTable = [(role, (names, codes)) for role, names, codes in axes]
        return [*columns, ("prob", np.asarray(self).ravel())]

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> Any:
        if not self._names:
            return np.asarray(self).__reduce__()
        return Confusion.of, (np.asarray(self), self._names, self._dialect)

    def __repr__(self) -> str:
        axes = zip(("workers", "classes", "labels"), self._names, strict=False)
        lines = [f"{role}: {np.array(names)}" for role, names in axes]
        return "\n".join([*lines, repr(np.asarray(self))])

    def _repr_html_(self) -> str | None:
        sentence = "How likely each worker is to give each label, for each true class."
        return preview([sentence], self._columns()) if self._names else None
