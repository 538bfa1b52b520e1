"""Labels as they were read."""

from __future__ import annotations

from typing import Any

from . import _native
from ._frames import Dialect
from ._options import Table
from ._tasks import Handle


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
