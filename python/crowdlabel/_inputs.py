"""Paths, frames, mappings and matrices, as what a task reads."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from narwhals.dependencies import is_pandas_dataframe
from numpy.typing import NDArray

from . import _native
from ._columns import Column, as_frame, coded, column_of, has_arrow, index_of, streamed
from ._errors import InputError, warn
from ._frames import Codes, Dialect, SharedValues, Values, listed, name_of, structured

ROLES = ("item", "worker", "label")
# Any name under which the reader may find a stated confidence.
MAY_BE_STATED = re.compile("conf|certain|prob|^p_", re.IGNORECASE)
SCHEME = ("classes", "external", "ordinal", "repeats", "merge_spellings")


def texts(value: Any) -> list[str]:
    """The library knows every id, label and number by its text."""
    return [name_of(element) for element in listed(value)]


def scheme(options: Mapping[str, Any]) -> dict[str, list[str]]:
    return {name: texts(options[name]) for name in SCHEME if options.get(name) is not None}


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_matrix(source: Any) -> bool:
    return isinstance(source, np.ndarray) and source.ndim == 2


def as_inputs(
    source: Any, options: Mapping[str, Any] | None = None, *, is_labels: bool = False
) -> tuple[list[_native.Input], Dialect]:
    """The index of a table of labels names its items, if the reader finds no column that does.

    It is then the last of the dialect's columns.
    """
    paths = source if isinstance(source, list | tuple) else [source]
    if paths and all(map(is_path, paths)):
        return [_native.Input.file(os.fspath(path)) for path in paths], Dialect()

    options = options or {}
    named = {role: ",".join(texts(options[role])) for role in ROLES if role in options}
    # Where all three columns are named, most others need not be converted.
    need_more = {"by", "cluster", "confidence", "format", "keep", "left", "update"}
    is_long = len(named) == 3 and not options.keys() & need_more
    backend, columns = _columns(source, [*named.values()] if is_long else [])
    dialect = Dialect(backend, [values for values, _ in columns], named)
    if not columns or not (len(columns[0][1]) or "classes" in options):
        raise InputError("the table has no rows")
    for values in dialect.columns:
        # A column that is read in place has one type.
        if isinstance(values, SharedValues) or not dialect.has_role(values.column):
            continue
        if len(set(values.names)) < len(values.names):
            name = Counter(values.names).most_common(1)[0][0]
            if name:
                raise InputError(
                    f"column {values.column!r} has {name} in two types; convert it to one"
                )
    if is_pandas_dataframe(source) and source.columns.inferred_type == "integer":
        dialect.columns = [*dialect.columns, _coded(np.asarray(source.columns), "worker")[0]]
    row_names = None
    if is_labels and not any(dialect.has_role(it.column, "item") for it in dialect.columns):
        values, row_names = index_of(source, len(columns[0][1]))
        dialect.columns = [*dialect.columns, values]
    return [_native.Input.table([(it.column, cells) for it, cells in columns], row_names)], dialect


def list_of_items(items: Any) -> list[_native.Input]:
    names = texts(items)
    cells = _native.Column.coded(names, np.arange(len(names), dtype=np.int64))
    return [_native.Input.table([("item", cells)], None)] if names else []


def from_matrix(matrix: NDArray[Any], options: Mapping[str, Any]) -> tuple[_native.Labels, Dialect]:
    labels, codes = _coded(np.asarray(matrix), "label")
    is_missing = np.isin(labels.names, ["", *texts(options.get("missing", []))])
    codes[is_missing[codes] | np.ma.getmaskarray(matrix)] = -1
    native = _native.Labels.from_matrix(codes, labels.names, scheme(options))
    if "-1" in native.classes() and "classes" not in options:
        warn(["-1 is taken as a class; if it stands for no label, give `missing`"])
    ids = [
        _coded(np.arange(n), role)[0]
        for n, role in zip(matrix.shape, ("item", "worker"), strict=True)
    ]
    return native, Dialect("numpy", [*ids, labels])


def classifier_table(matrix: NDArray[Any], classes: list[str]) -> NDArray[Any]:
    """The matrix has a row for each of the items 0, 1 and so on, and a column for each class."""
    if matrix.shape[1] != len(classes):
        raise InputError(
            f"`probabilities` has {matrix.shape[1]} columns for {len(classes)} classes"
        )
    shares = {f"p_{name}": column for name, column in zip(classes, matrix.T, strict=True)}
    return structured({"item": np.arange(len(matrix)), **shares})


def _columns(source: Any, only: list[str]) -> tuple[str, list[Column]]:
    if (frame := as_frame(source)) is not None:
        names = _narrowed(frame.columns, only)
        return frame.implementation.value, [column_of(frame[name], name) for name in names]
    if has_arrow(source):
        return Dialect().backend, streamed(source)
    if isinstance(source, Mapping) and "worker" in source:
        source = structured({name: _objects(column) for name, column in source.items()})
    elif isinstance(source, Mapping):
        source = structured({"item": _objects(source), "truth": _objects(source.values())})
    elif isinstance(source, np.ndarray) and source.ndim == 1 and not source.dtype.names:
        source = structured({"item": np.arange(len(source)), "truth": source})
    if isinstance(source, np.ndarray) and source.dtype.names:
        names = _narrowed(source.dtype.names, only)
        return "numpy", [coded(*_coded(source[name], name)) for name in names]
    raise InputError(
        f"a {type(source).__name__} is not a table; give a data frame, an array or a path"
    )


def _narrowed(names: Sequence[str], only: list[str]) -> list[str]:
    if not only or not set(only) <= set(names):
        return list(names)
    return [name for name in names if name in only or MAY_BE_STATED.search(str(name))]


def _objects(values: Any) -> NDArray[Any]:
    return np.fromiter(values, object)


def _coded(array: NDArray[Any], column: str) -> tuple[Values, Codes]:
    keys = np.vectorize(name_of, [str])(array) if array.dtype == object else array
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    distinct = array.ravel()[firsts]
    values = Values(column, distinct, [*map(name_of, distinct.tolist())])
    return values, np.ascontiguousarray(codes.reshape(array.shape), np.int64)
