"""Tables in and out, with ids and labels in the caller's types."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from itertools import chain
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from . import _native

Codes: TypeAlias = NDArray[np.int64]
NativeTable: TypeAlias = list[tuple[str, NDArray[Any] | tuple[list[str], Codes]]]

# The result columns that hold the caller's values, and what the caller's own are usually called.
USUAL_NAMES = {
    "item": ("item", "task", "left", "model_a"),
    "worker": ("worker", "annotator", "judge", "rater"),
    "label": ("label", "answer"),
}
_ROLE_OF = {
    "item": "item",
    **dict.fromkeys(("worker", "worker_a", "worker_b"), "worker"),
    **dict.fromkeys(("label", "truth", "class", "confuses", "with", "disputed"), "label"),
}


def name_of(value: object) -> str:
    """The library's name for a value. It is empty for none."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        # pandas turns whole numbers into floats where one is missing.
        if value.is_integer():
            return str(int(value))
        if abs(value) < 1e-4:  # Python alone would give it an exponent.
            return np.format_float_positional(value)
        return "" if value != value else repr(value)
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps([name_of(element) for element in value], ensure_ascii=False)
    if isinstance(value, Mapping):
        entries = ((name_of(key), name_of(it)) for key, it in value.items())
        return json.dumps({key: it for key, it in entries if it}, ensure_ascii=False)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value.hex()
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


@dataclass
class Values:
    """The distinct values of a column, as a narwhals series or a NumPy array, with their names."""

    column: str
    values: Any
    names: list[str]

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def has(self, name: str) -> bool:
        return name in self.positions

    def as_text(self, names: list[str]) -> "Values | None":
        """These names in the column's type, if that takes no look at its values."""
        return None

    def originals(self) -> list[Any]:
        is_array = isinstance(self.values, np.ndarray)
        return list(self.values.tolist() if is_array else self.values.to_list())


class SharedValues(Values):
    """The values of a column that the library reads in place. They are found on first use.

    Without a series they are made from their names.
    """

    def __init__(self, column: str, cells: _native.Column, series: "nw.Series[Any] | None") -> None:
        self.column, self.cells, self.series = column, cells, series

    @cached_property
    def _distinct(self) -> tuple[list[str], Codes]:
        return self.cells.distinct()

    @cached_property
    def names(self) -> list[str]:  # type: ignore[override]
        return self._distinct[0]

    @cached_property
    def values(self) -> Any:
        if self.series is None:
            kinds: dict[str, Any] = {"int": int, "float": float, "bool": "True".__eq__}
            return np.array([*map(kinds.get(self.cells.kind, str), self.names)], object)
        try:
            return self.series[self._distinct[1]]
        except NotImplementedError:  # pyarrow cannot take rows of every type.
            rows = self._distinct[1].tolist()
            return np.fromiter((self.series.item(row) for row in rows), object)

    def has(self, name: str) -> bool:
        return name in self.positions if "names" in vars(self) else self.cells.has(name)

    def as_text(self, names: list[str]) -> Values | None:
        """Plain text is its own name, which saves looking for it among the rows."""
        if self.series is None or self.cells.kind != "str" or self.series.dtype != nw.String:
            return None
        if self.series.implementation.is_pandas():
            native = self.series.to_native()
            series = nw.from_native(type(native)(names, dtype=native.dtype), series_only=True)
        elif self.series.implementation.is_pyarrow():
            import pyarrow as pa

            native = pa.chunked_array([names], self.series.to_native().type)
            series = nw.from_native(native, series_only=True)
        else:
            series = nw.new_series("", names, nw.String, backend=self.series.implementation)
        return Values(self.column, series, names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (self.column, self.values, self.names)


def listed(values: Any) -> list[Any]:
    """One value stands for a list of it."""
    if hasattr(values, "to_pylist"):
        return list(values.to_pylist())
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if is_several else [values]


def structured(columns: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
    types = np.dtype([(name, column.dtype) for name, column in columns.items()])
    return np.rec.fromarrays([*columns.values()], types)


@dataclass
class Dialect:
    """The caller's kind of table, and their values. For files it is the first that is installed."""

    backend: str = field(
        default_factory=lambda: next(filter(find_spec, ("pandas", "polars", "pyarrow", "numpy")))
    )
    columns: Sequence[Values] = ()
    named: Mapping[str, str] = field(default_factory=dict)

    def has_role(self, column: str, role: str | None = None) -> bool:
        if role and role not in USUAL_NAMES:
            return column == role
        roles = [role] if role else USUAL_NAMES
        usual = (name for it in roles for name in [self.named.get(it)] + [*USUAL_NAMES[it]])
        return column in usual

    def order(self) -> list[Any] | None:
        """The labels in order, if their type has one."""
        for values in self.columns:
            is_id = self.has_role(values.column, "item") or self.has_role(values.column, "worker")
            if is_id or not isinstance(values.values, nw.Series):
                continue
            if nw.is_ordered_categorical(values.values):
                if isinstance(dtype := values.values.dtype, nw.Enum):
                    return list(dtype.categories)
                return list(values.values.to_arrow().dictionary.to_pylist())
        return None

    def table(self, native: NativeTable) -> Any:
        if self.backend == "numpy":
            return structured({name: self._array(name, column) for name, column in native})
        backend = nw.Implementation(self.backend)
        columns = [self._series(name, column, backend).to_frame() for name, column in native]
        return nw.concat(columns, how="horizontal").to_native()

    def restored(self, role: str, names: list[str]) -> list[Any]:
        """The caller's values with these names."""
        values, positions = self._find(role, names)
        originals = values.originals()
        return [originals[position] for position in positions]

    def _find(self, role: str, names: list[str]) -> tuple[Values, Codes]:
        """The names among the values of the column that has them all. Else they stand alone.

        A role that is no usual one is the name of a column about the items.
        """
        likeliest = [it for it in self.columns if role in USUAL_NAMES or it.column == role]
        for values in self._holders(role, likeliest, names):
            if (text := values.as_text(names)) or values.names == names:
                return text or values, np.arange(len(names))
            if all(map(values.positions.__contains__, names)):
                return values, np.array([values.positions[name] for name in names], np.int64)
        likeliest.sort(key=lambda it: (not self.has_role(it.column, role), len(it.names)))
        related = (values for values in likeliest if not values.positions.keys().isdisjoint(names))
        named = (values for values in likeliest if self.has_role(values.column, role))
        example = next((it.originals()[0] for it in chain(named, related) if it.names), "")
        return Values("", np.array(_like(example, names), object), names), np.arange(len(names))

    def _holders(self, role: str, columns: list[Values], names: list[str]) -> Iterator[Values]:
        """The columns that have the first name: the role's own, and then those with few values."""
        for is_own in (True, False):
            group = [it for it in columns if self.has_role(it.column, role) == is_own]
            group = [it for it in group if not names or it.has(names[0])]
            if len(group) > 1:
                # Only all the names tell these apart, so none may answer `as_text`.
                group = [Values(it.column, it.values, it.names) for it in group]
                group.sort(key=lambda it: len(it.names))
            yield from group

    def _array(self, name: str, column: NDArray[Any] | tuple[list[str], Codes]) -> NDArray[Any]:
        if isinstance(column, np.ndarray):
            return column
        values, codes = self.restored(_ROLE_OF.get(name, name), column[0]), column[1]
        has_gaps = (codes < 0).any()
        return np.array([*values, None] if has_gaps else values, object if has_gaps else None)[
            codes
        ]

    def _series(self, name: str, column: Any, backend: Any) -> "nw.Series[Any]":
        if isinstance(column, np.ndarray):
            series = nw.new_series(name, column, backend=backend)
            return (
                series.fill_nan(None)
                if column.dtype == float and np.isnan(column).any()
                else series
            )
        (values, positions), codes = self._find(_ROLE_OF.get(name, name), column[0]), column[1]
        if not values.names:
            return nw.new_series(name, [None] * len(codes), nw.String, backend=backend)
        distinct, positions = values.values, np.append(positions, 0)
        # A table about the items may come from another library than the labels.
        if isinstance(distinct, np.ndarray) or distinct.implementation != backend:
            distinct = nw.new_series(name, values.originals(), backend=backend)
        frame: nw.DataFrame[Any] = (
            nw.maybe_reset_index(distinct[positions[codes]]).alias(name).to_frame()
        )
        if (codes < 0).any() and backend.is_pandas():
            # Plain integers would turn into floats.
            is_plain = frame[name].dtype.is_integer() or frame[name].dtype == nw.Boolean
            nullable = frame.to_native().convert_dtypes() if is_plain else frame.to_native()
            frame = nw.from_native(nullable.mask((codes < 0)[:, None]), eager_only=True)
        elif (codes < 0).any():
            is_present = nw.new_series("present", codes >= 0, backend=backend)
            frame = frame.select(nw.when(is_present).then(nw.col(name)).alias(name))
        return frame.get_column(name)


def _like(example: object, names: list[str]) -> list[Any]:
    """Names that no one column has, such as a declared class, in the type of their fellows."""
    if isinstance(example, bool) and set(names) <= {"True", "False"}:
        return [name == "True" for name in names]
    if isinstance(example, int | float) and all(re.fullmatch(r"-?\d+", name) for name in names):
        return [*map(type(example), names)]
    return names
