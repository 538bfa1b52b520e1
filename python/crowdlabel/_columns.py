"""A caller's frame as the library's columns, shared through Arrow where that can be done."""

import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from . import _native
from ._errors import InputError
from ._frames import USUAL_NAMES, Codes, SharedValues, Values, listed, name_of

Column: TypeAlias = tuple[Values, _native.Column]

_OF_WORKERS = re.compile("worker|annotator|judge|rater|coder|labell?er|user", re.IGNORECASE)


def has_arrow(source: Any) -> bool:
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")


def is_frame(source: Any) -> bool:
    """Whether it has named columns, unlike a series. It uses up no stream to find out."""
    has_columns = hasattr(type(source), "columns") or hasattr(type(source), "schema")
    return has_columns or (has_arrow(source) and not hasattr(source, "__len__"))


def as_frame(table: Any) -> "nw.DataFrame[Any] | None":
    """A named index, as a pivot leaves it, is a column too. So is one of text."""
    if _is_query(table):
        return _gathered(table)
    if nw.dependencies.is_pandas_series(table):
        is_truth = table.index.nlevels == 1
        table = table.to_frame("truth").rename_axis("item") if is_truth else table.to_frame("label")
        table = table.rename_axis(_level_names(table))
    if nw.dependencies.is_pandas_dataframe(table):
        names = [str(name) for name in table.index.names if name is not None]
        if names and not set(names) & set(table.columns):
            table = table.reset_index(allow_duplicates=True)
        elif not set(USUAL_NAMES["item"]) & set(table.columns):
            if table.index.inferred_type == "string":
                table = table.rename_axis("item").reset_index()
            elif table.index.nlevels > 1 and not names:
                table = table.reset_index(allow_duplicates=True)
        table = table.set_axis([*map(str, table.columns)], axis="columns")
    try:
        frame: object = nw.from_native(table, pass_through=True)
        if not isinstance(frame, nw.DataFrame) and has_arrow(table):
            return _gathered(table)
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"the table has a column twice: {error}") from None
    return frame if isinstance(frame, nw.DataFrame) else None


def with_levels(table: Any, options: Mapping[str, Any]) -> tuple[Any, dict[str, list[str]]]:
    """Labels with the levels of their index as columns, and the options that give those roles.

    One level may be the worker. The others name the item together.
    """
    is_series = nw.dependencies.is_pandas_series(table)
    if not (is_series or nw.dependencies.is_pandas_dataframe(table)) or table.index.nlevels == 1:
        return table, {}
    frame = table.to_frame("label") if is_series else table
    columns, levels = [*map(str, frame.columns)], _level_names(frame)
    if set(columns) & {*levels, *USUAL_NAMES["item"]}:
        return table, {}
    frame = frame.rename_axis(levels).reset_index()
    if "item" in options or options.get("transpose"):
        return frame, {}

    if "worker" in options:
        workers = [it for it in map(name_of, listed(options["worker"])) if it in levels]
    else:
        workers = [it for it in levels if _OF_WORKERS.search(it)][-1:]
        has_label = len(columns) == 1 or "label" in options or {*USUAL_NAMES["label"]} & {*columns}
        is_long = has_label and options.get("format", "long") == "long"
        if not workers and is_long and not any(map(_OF_WORKERS.search, columns)):
            workers = levels[-1:]
    labels = [*USUAL_NAMES["label"], name_of(options.get("label"))]
    if any(it in labels for it in levels):  # Counts, as `value_counts` leaves them.
        return frame, {}
    roles = {"item": [it for it in levels if it not in workers], "worker": workers}
    return frame, {role: names for role, names in roles.items() if names}


def column_of(series: "nw.Series[Any]", name: str) -> Column:
    if series.implementation.is_pandas():
        # Results are made later, and the caller may have changed the frame by then.
        native = series.to_native()
        series = nw.from_native(native.copy(deep=not _copies_on_write()), series_only=True)
    if (cells := _shared(series)) is not None:
        return SharedValues(name, cells, series), cells
    return coded(*_factorized(series, name))


def coded(values: Values, codes: Codes) -> Column:
    return values, _native.Column.coded(values.names, codes)


def streamed(source: Any) -> list[Column]:
    """The columns of an Arrow stream, where no library is installed that could hold it."""
    try:
        columns = _native.Column.all_from_arrow(source)
    except Exception as error:
        raise _unreadable(source, error) from error
    return [(SharedValues(name, cells, None), cells) for name, cells in columns]


def index_of(table: Any, n_rows: int) -> Column:
    """The names of the rows: the index, or numbers from 0."""
    if nw.dependencies.is_pandas_dataframe(table):
        import pandas as pd

        if not table.index.equals(pd.RangeIndex(n_rows)):
            index = pd.Series(table.index.to_flat_index())
            return column_of(nw.from_native(index, series_only=True), "item")
    cells = _native.Column.integers(np.arange(n_rows, dtype=np.int64))
    return SharedValues("item", cells, None), cells


def _is_query(source: Any) -> bool:
    """DuckDB's `execute` gives the connection, which holds the result but is no stream itself."""
    return type(source).__name__ == "DuckDBPyConnection"


def _level_names(frame: Any) -> list[str]:
    return [f"level_{at}" if it is None else str(it) for at, it in enumerate(frame.index.names)]


def _copies_on_write() -> bool:
    import pandas as pd

    return int(pd.__version__.split(".")[0]) >= 3


def _gathered(source: Any) -> "nw.DataFrame[Any] | None":
    """An Arrow stream as a frame, so that results can have its types."""
    try:
        if find_spec("pyarrow"):
            import pyarrow as pa

            if _is_query(source):  # DuckDB has renamed the method.
                table = (getattr(source, "to_arrow_table", None) or source.fetch_arrow_table)()
            else:
                table = pa.table(source)
        elif _is_query(source):
            table = source.df()
        elif find_spec("polars"):
            import polars as pl

            table = pl.from_arrow(source)
        else:
            return None
    except Exception as error:  # Each producer has errors of its own.
        raise _unreadable(source, error) from error
    frame: object = nw.from_native(table, pass_through=True)
    return frame if isinstance(frame, nw.DataFrame) else None


def _unreadable(source: Any, error: Exception) -> InputError:
    return InputError(f"a {type(source).__name__} is not a table that can be read: {error}")


def _shared(series: "nw.Series[Any]") -> _native.Column | None:
    native = series.to_native()
    if series.implementation.is_pandas():
        import pandas as pd

        if native.dtype == object or getattr(native.dtype, "storage", None) == "python":
            return _native.Column.texts(np.asarray(native.array), pd.NA)
        if native.dtype == np.int64:
            return _native.Column.integers(native.to_numpy())
        # Categories may be of any type, and Arrow holds periods and intervals as bare numbers.
        if isinstance(native.dtype, pd.CategoricalDtype | pd.PeriodDtype | pd.IntervalDtype):
            return None
        # pyarrow is absent, or does not know the type.
        with suppress(ImportError, NotImplementedError, TypeError, ValueError):
            import pyarrow as pa

            return _native.Column.from_arrow(pa.array(native))
    elif series.dtype != nw.Object:
        # polars has types of its own, such as Int128, and the arrow crates raise plain exceptions.
        with suppress(Exception):
            return _native.Column.from_arrow(native)
    return None


def _factorized(series: "nw.Series[Any]", name: str) -> tuple[Values, Codes]:
    """The distinct values in order of appearance, and each row's position among them or −1."""
    if not series.implementation.is_pandas():
        objects = series.to_list()
        positions: dict[str, int] = {}
        codes = np.array([positions.setdefault(name_of(it), len(positions)) for it in objects])
        rows = np.unique(codes, return_index=True)[1]
        distinct = np.fromiter((objects[row] for row in rows), object)
        return Values(name, distinct, [*positions]), codes.astype(np.int64)

    import pandas as pd

    native = series.to_native()
    try:
        codes, found = native.factorize()
    except (TypeError, NotImplementedError):  # Lists and dicts have no hash.
        codes, found = native.map(name_of, na_action="ignore").factorize()
    values = nw.from_native(pd.Series(found, name=name), series_only=True)
    spell = str if values.dtype.is_integer() else name_of
    names = [*map(spell, found.tolist())]
    return Values(name, values, names), np.ascontiguousarray(codes, np.int64)
