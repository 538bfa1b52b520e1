"""What every kind of fit can do."""

import os
from functools import cached_property
from typing import Any, Generic, TypeVar

from . import _native
from ._frames import Dialect
from ._notebook import preview
from ._options import Path, Table

Native = TypeVar("Native", _native.Fit, _native.Ranking, _native.SetFit)


class Result(Generic[Native]):
    def __init__(self, native: Native, dialect: Dialect) -> None:
        self._native: Native = native
        self._dialect = dialect

    @cached_property
    def items(self) -> Table:
        """A row for each item, with the columns of the command line."""
        return self._dialect.table(self._native.items())

    @cached_property
    def workers(self) -> Table:
        """A row for each worker, from the most worrying."""
        return self._dialect.table(self._native.workers())

    @property
    def warnings(self) -> list[str]:
        """What to know before trusting the result."""
        return self._native.warnings()

    def save(self, path: Path) -> None:
        """Saves it as the command line does. `load` opens it, with ids and labels as text."""
        self._native.save(os.fspath(path))

    def _lines(self) -> list[str]:
        return [type(self).__name__]

    def __repr__(self) -> str:
        return f"<{self._lines()[0]}>"

    def _repr_html_(self) -> str:
        return preview([*self._lines(), *self.warnings], self._native.items())

    def __getstate__(self) -> tuple[Any, bytes, Dialect]:
        return type(self._native), self._native.to_bytes(), self._dialect

    def __setstate__(self, state: tuple[Any, bytes, Dialect]) -> None:
        self._native, self._dialect = state[0].from_bytes(state[1]), state[2]
