"""Reading: paths, frames, mappings and matrices."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, warn
from ._frames import Codes, Dialect, Values, as_frame, factorized, name_of, structured, with_items
from ._options import Reading, Scheme, Table, check, for_native, listed, listening, refuse

if TYPE_CHECKING:
    from typing_extensions import Unpack

KNOWLEDGE = ("gold", "checked", "probabilities")
# What only reading can honour.
_OF_FILES = ("separator", "encoding", "header_row", "sheet", "records")
SETTLED = [name for name in Reading.__annotations__ if name not in (*KNOWLEDGE, "progress")]


class Labels:
    """Labels as they were read. Every function takes them in place of a table."""

    def __init__(self, native: _native.Labels, dialect: Dialect) -> None:
        self._native, self._dialect = native, dialect

    @property
    def table(self) -> Table:
        """A row for each label: item, worker and label."""
        return self._dialect.table(self._native.table())

    @property
    def classes(self) -> list[Any]:
        """The classes, in order."""
        return self._dialect.restored("label", self._native.classes())

    def __getstate__(self) -> tuple[bytes, Dialect]:
        # Any saved fit holds its labels whole.
        return _native.Fit.of(self._native, "majority", {}, None).to_bytes(), self._dialect

    def __setstate__(self, state: tuple[bytes, Dialect]) -> None:
        self._native, self._dialect = _native.Fit.from_bytes(state[0]).data(), state[1]

    def __repr__(self) -> str:
        return f"<Labels: {self._native.size()}>"


def read(labels: Any, **options: Unpack[Reading]) -> Labels:
    """Reads labels in any layout of the command line.

    `labels` is a pandas, polars or Arrow table, a path or a list of paths, or a NumPy matrix of
    items × workers in which NaN, None or `missing` is no label.

    `item`, `worker` and `label` name columns that are not recognised. `classes` declares the
    classes and their order, `ordinal` says that the order matters, and `external` lists labels
    that are never the truth. `gold` has known classes, and `checked` those of a random sample:
    a table of item and truth, a path, or a mapping. `probabilities` is a classifier's output, or
    a list of several. `progress` is True, or is called with a stage, its steps done and its total.
    """
    check(options, Reading, "read")
    data = as_labels(labels, options)
    warn(data._native.warnings())
    return data


def as_labels(
    labels: Any, options: Mapping[str, Any], fit: tuple[_native.Fit, bool] | None = None
) -> Labels:
    """With `fit`, they continue its labels, or are a batch for it to predict."""
    continues = fit is not None and fit[1]
    if isinstance(labels, Labels) and not continues:
        refuse(options, SETTLED, "labels that have been read")
        native, dialect = labels._native, labels._dialect
    elif _is_matrix(labels):
        if continues:
            raise InputError("a matrix does not say which rows are new; update with a table")
        refuse(options, set(SETTLED) - {*Scheme.__annotations__, "missing"}, "a matrix")
        classes = {"classes": fit[0].data().classes()} if fit else {}
        native, dialect = _from_matrix(labels, for_native(options, **classes))
    else:
        table = labels.table if isinstance(labels, Labels) else labels
        native, dialect = _read(table, options, fit)

    if options.get("gold") is not None:
        native = native.with_gold(as_input(options["gold"])[0])
    if (tables := options.get("probabilities")) is not None:
        tables = tables if isinstance(tables, list | tuple) else [tables]
        native = native.with_probabilities([_classifier(it, native.classes()) for it in tables])
    if options.get("checked") is not None:
        native = native.with_checked(as_input(options["checked"])[0])
    return Labels(native, dialect)


def as_folded(labels: Any, options: Mapping[str, Any]) -> Labels:
    """For a result with no row for an item: patterns stay counts, unless items are named."""
    names_items = any(options.get(name) is not None for name in KNOWLEDGE)
    has_own_start = not isinstance(options.get("init"), str | None)
    return as_labels(labels, {**options, "fold_patterns": not (names_items or has_own_start)})


def _read(
    table: Any, options: Mapping[str, Any], fit: tuple[_native.Fit, bool] | None
) -> tuple[_native.Labels, Dialect]:
    (source, dialect), given = as_input(table, options), for_native(options)
    if given.get("ordinal") and "classes" not in given and (order := dialect.order()):
        given["classes"] = [it for it in map(name_of, order) if it not in given.get("external", ())]
    names = [values.column for values in dialect.columns]
    if names:
        refuse(options, _OF_FILES, "a table in memory")
    # The reader takes a number as a position, where a frame may have a column of that name.
    for role in ("item", "worker", "label"):
        if given.get(role) in names and given[role].isdigit():
            given[role] = str(names.index(given[role]) + 1)
    with listening(options) as listener:
        native, are_rows = _native.Labels.read(source, given, fit, listener)
    # The reader numbers rows from 1, where a frame has an index or counts from 0.
    if names and are_rows and not any(dialect.has_role(name, "item") for name in names):
        indexed = _read(with_items(table), options, fit)
        # An index that starts afresh does not name the earlier rows again.
        if not (fit and fit[1]) or len(indexed[0].items()) == len(native.items()):
            return indexed
    return native, dialect


def as_input(
    source: Any, options: Mapping[str, Any] | None = None
) -> tuple[_native.Input, Dialect]:
    paths = source if isinstance(source, list | tuple) else [source]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        return _native.Input.files([os.fspath(path) for path in paths]), Dialect()

    given = for_native(options or {})
    named: dict[str, str] = {
        role: given[role] for role in ("item", "worker", "label") if role in given
    }
    backend, columns = _columns(source, [*named.values()] if len(named) == 3 else [], given)
    dialect = Dialect(backend, [values for values, _ in columns], named)
    if not columns or not (len(columns[0][1]) or "classes" in given):
        raise InputError("the table has no rows")
    for values in dialect.columns:
        if dialect.has_role(values.column) and len(set(values.names)) < len(values.names):
            name = Counter(values.names).most_common(1)[0][0]
            if name:
                raise InputError(
                    f"column {values.column!r} has {name} in two types; convert it to one"
                )
    if getattr(getattr(source, "columns", None), "inferred_type", None) == "integer":
        dialect.columns = [*dialect.columns, _coded(np.asarray(source.columns), "worker")[0]]
    coded = [(values.column, values.names, codes) for values, codes in columns]
    return _native.Input.frame(coded), dialect


def _columns(
    source: Any, only: list[str], given: Mapping[str, Any]
) -> tuple[str, list[tuple[Values, Codes]]]:
    if (frame := as_frame(source)) is not None:
        is_long = only and set(only) <= set(frame.columns) and not given.keys() & {"format", "left"}
        names = [name for name in frame.columns if name in only or not is_long]
        return frame.implementation.value, [factorized(frame[name], name) for name in names]
    if isinstance(source, Mapping) and "worker" in source:
        source = structured({name: _objects(column) for name, column in source.items()})
    elif isinstance(source, Mapping):
        source = structured({"item": _objects(source), "truth": _objects(source.values())})
    elif isinstance(source, np.ndarray) and source.ndim == 1 and not source.dtype.names:
        source = structured({"item": np.arange(len(source)), "truth": source})
    if isinstance(source, np.ndarray) and source.dtype.names:
        return "numpy", [_coded(source[name], name) for name in source.dtype.names]
    raise InputError(
        f"a {type(source).__name__} is not a table; give a data frame, an array or a path"
    )


def _objects(values: Any) -> NDArray[Any]:
    return np.fromiter(values, object)


def _coded(array: NDArray[Any], column: str) -> tuple[Values, Codes]:
    keys = np.vectorize(name_of, [str])(array) if array.dtype == object else array
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    distinct = array.ravel()[firsts]
    values = Values(column, distinct, [*map(name_of, distinct.tolist())])
    return values, np.ascontiguousarray(codes.reshape(array.shape), np.int64)


def _is_matrix(source: Any) -> bool:
    return isinstance(source, np.ndarray) and source.ndim == 2


def _from_matrix(matrix: NDArray[Any], given: dict[str, Any]) -> tuple[_native.Labels, Dialect]:
    labels, codes = _coded(np.asarray(matrix), "label")
    is_missing = np.isin(labels.names, ["", *listed(given.get("missing", []))])
    codes[is_missing[codes] | np.ma.getmaskarray(matrix)] = -1
    native = _native.Labels.from_matrix(codes, labels.names, given)
    if "-1" in native.classes() and "classes" not in given:
        warn(["-1 is taken as a class; if it stands for no label, give `missing`"])
    ids = [
        _coded(np.arange(n), role)[0]
        for n, role in zip(matrix.shape, ("item", "worker"), strict=True)
    ]
    return native, Dialect("numpy", [*ids, labels])


def _classifier(table: Any, classes: list[str]) -> _native.Input:
    """A matrix has a row for each of the items 0, 1 and so on, and a column for each class."""
    if _is_matrix(table):
        if table.shape[1] != len(classes):
            raise InputError(
                f"`probabilities` has {table.shape[1]} columns for {len(classes)} classes"
            )
        shares = {f"p_{name}": column for name, column in zip(classes, table.T, strict=True)}
        table = structured({"item": np.arange(len(table)), **shares})
    return as_input(table)[0]
