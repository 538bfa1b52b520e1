"""Tables in and out, with ids and labels in the caller's types."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from itertools import chain
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Codes: TypeAlias = NDArray[np.int64]
NativeTable: TypeAlias = list[tuple[str, NDArray[Any] | tuple[list[str], Codes]]]

# The result columns that hold the caller's values, and what the caller's own are usually called.
_ROLES = {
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
        return "" if value != value else str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps([name_of(element) for element in value])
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

    def originals(self) -> list[Any]:
        is_array = isinstance(self.values, np.ndarray)
        return list(self.values.tolist() if is_array else self.values.to_list())


def factorized(column: "nw.Series[Any]", name: str) -> tuple[Values, Codes]:
    """The distinct values in order of appearance, and each row's position among them or −1."""
    if column.dtype.is_nested():
        column = nw.new_series(
            name, [*map(name_of, column.to_list())], backend=column.implementation
        )
    if column.implementation.is_pandas():
        import pandas as pd

        native = column.to_native()
        try:
            codes, distinct = native.factorize()
        except TypeError:  # Lists have no hash.
            codes, distinct = native.map(name_of, na_action="ignore").factorize()
        values = nw.from_native(pd.Series(distinct, name=name), series_only=True)
        originals = distinct.tolist()
    else:
        plain = column.cast(nw.String) if column.dtype in (nw.Categorical, nw.Enum) else column
        plain = plain.fill_nan(None) if plain.dtype.is_float() else plain
        present = plain.drop_nulls() if plain.null_count() < len(plain) else plain[:0]
        originals = present.unique(maintain_order=True).to_list() if len(present) else []
        codes = np.full(len(plain), -1)
        if originals:
            numbered = present.replace_strict(
                originals, range(len(originals)), return_dtype=nw.Int64
            )
            codes[~plain.is_null().to_numpy()] = numbered.to_numpy()
        rows = np.zeros(len(originals) + 1, np.int64)
        rows[codes] = np.arange(len(codes))
        values = column[rows[:-1]]
    spell = str if values.dtype.is_integer() else name_of
    is_text = set(map(type, originals)) <= {str}
    names = originals if is_text else [*map(spell, originals)]
    return Values(name, values, names), np.ascontiguousarray(codes, np.int64)


def listed(values: Any) -> list[Any]:
    """One value stands for a list of it."""
    if hasattr(values, "to_pylist"):
        return list(values.to_pylist())
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if is_several else [values]


def structured(columns: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
    types = np.dtype([(name, column.dtype) for name, column in columns.items()])
    return np.rec.fromarrays([*columns.values()], types)


def as_frame(table: Any) -> "nw.DataFrame[Any] | None":
    """A named index, as a pivot leaves it, is a column too. So is one of text."""
    if nw.dependencies.is_pandas_series(table):
        is_truth = table.index.nlevels == 1
        table = table.to_frame("truth").rename_axis("item") if is_truth else table.to_frame("label")
    if nw.dependencies.is_pandas_dataframe(table):
        names = [str(name) for name in table.index.names if name is not None]
        if names and not set(names) & set(table.columns):
            table = table.reset_index(allow_duplicates=True)
        elif table.index.inferred_type == "string" and not set(_ROLES["item"]) & set(table.columns):
            table = table.rename_axis("item").reset_index()
        table = table.set_axis([*map(str, table.columns)], axis="columns")
    try:
        frame: object = nw.from_native(table, pass_through=True)
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"the table has a column twice: {error}") from None
    return frame if isinstance(frame, nw.DataFrame) else None


def with_items(table: Any) -> Any:
    """The table with a column `item`: its index, or the numbers of its rows."""
    if nw.dependencies.is_pandas_dataframe(table):
        return table.set_axis(table.index.to_flat_index().rename("item"))
    if (frame := as_frame(table)) is not None:
        return frame.with_row_index("item").to_native()
    return structured(
        {"item": np.arange(len(table)), **{it: table[it] for it in table.dtype.names}}
    )


@dataclass
class Dialect:
    """The caller's kind of table, and their values. For files it is the first that is installed."""

    backend: str = field(
        default_factory=lambda: next(filter(find_spec, ("pandas", "polars", "pyarrow", "numpy")))
    )
    columns: Sequence[Values] = ()
    named: Mapping[str, str] = field(default_factory=dict)

    def has_role(self, column: str, role: str | None = None) -> bool:
        if role and role not in _ROLES:
            return column == role
        roles = [role] if role else _ROLES
        usual = (name for it in roles for name in [self.named.get(it)] + [*_ROLES[it]])
        return column in usual

    def order(self) -> list[Any] | None:
        """The labels in order, if their type has one."""
        for values in self.columns:
            is_series = isinstance(values.values, nw.Series)
            is_id = self.has_role(values.column, "item") or self.has_role(values.column, "worker")
            if is_series and not is_id and nw.is_ordered_categorical(values.values):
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
        likeliest = sorted(
            (values for values in self.columns if role in _ROLES or values.column == role),
            key=lambda values: (not self.has_role(values.column, role), len(values.names)),
        )
        for values in likeliest:
            if values.names == names:
                return values, np.arange(len(names))
            if all(map(values.positions.__contains__, names)):
                return values, np.array([values.positions[name] for name in names], np.int64)
        related = (values for values in likeliest if not values.positions.keys().isdisjoint(names))
        named = (values for values in likeliest if self.has_role(values.column, role))
        example = next((it.originals()[0] for it in chain(named, related) if it.names), "")
        return Values("", np.array(_like(example, names), object), names), np.arange(len(names))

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
