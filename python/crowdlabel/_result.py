"""What every kind of fit can do."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native, _options
from ._frames import Dialect
from ._labels import Labels
from ._notebook import preview
from ._options import Path, Table
from ._tasks import Handle, perform

if TYPE_CHECKING:
    from typing_extensions import Unpack

Same = TypeVar("Same", bound="Result")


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

    def __getstate__(self) -> tuple[Any, bytes, Dialect]:
        return _native.Fit, self._native.to_bytes(), self._dialect

    def __setstate__(self, state: tuple[Any, bytes, Dialect]) -> None:
        Handle.__init__(self, state[0].from_bytes(state[1]), state[2])


class Aggregated(Result):
    """A fit of labels, and not of comparisons."""

    @property
    def labels(self) -> Labels:
        """The answers that were fitted."""
        return Labels(self._native.labels(), self._dialect)

    def predict(self: Same, labels: Any, **options: Unpack[_options.Predict]) -> Same:
        """Scores new labels, and learns nothing from them."""
        return self._successor("predict", labels, options, fit=self)

    def update(self: Same, labels: Any = None, **options: Unpack[_options.Aggregate]) -> Same:
        """A new fit with the same model and settings, after more labels, `gold` or `checked`."""
        return self._successor("aggregate", labels, options, update=self)
