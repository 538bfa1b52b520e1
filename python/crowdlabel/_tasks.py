"""Turns keyword arguments into one of the library's tasks, and runs it."""

import os
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from . import _native
from ._columns import is_frame, with_levels
from ._errors import InputError, SettingError, warn
from ._frames import Dialect, name_of
from ._inputs import (
    ROLES,
    SCHEME,
    as_inputs,
    classifier_table,
    from_matrix,
    is_matrix,
    is_path,
    list_of_items,
    texts,
)
from ._progress import listening

OPTIONS = _native.options()

# The files whose turn each thread holds.
turns: set[tuple[int, str]] = set()


class Handle:
    """Labels or a fit in the library, with the types of the caller's values."""

    def __init__(self, native: Any, dialect: Dialect) -> None:
        self._native = native
        self._dialect = dialect


def check(options: Mapping[str, object], known: Collection[str], function: str) -> None:
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"{function}() got an unexpected keyword argument {unknown[0]!r}")


def perform(
    verb: str, labels: Any, options: Mapping[str, Any], **more: Any
) -> tuple[_native.Outcome, Dialect]:
    """Runs a task on labels or a fit, if it takes those. The dialect is the one for its tables."""
    given = {name: value for name, value in {**options, **more}.items() if value is not None}
    check(given, {*OPTIONS[verb], "progress", "threads"}, verb)
    progress = given.pop("progress", None)
    threads = given.pop("threads", None)
    if is_path(given.get("save")) and turn_of(given["save"]) in turns:
        raise SettingError("`save` would wait for this very `locked` block; call the fit's save")

    dialect = Dialect() if labels is None else _take_labels(verb, labels, given)
    request = {}
    others = {}
    for name, value in given.items():
        request[name], others[name] = _arguments(verb, name, value)
    with listening(progress) as listener:
        outcome = _native.perform(verb, request, threads, listener)
    warn(outcome.warnings())
    files = request.get("files", [])
    if any(isinstance(it, _native.Input) and it.ignored_row_names() for it in files):
        dialect = replace(dialect, columns=dialect.columns[:-1])
    related = [it for name in ("fit", "update", "item_data") if (it := others.get(name))]
    columns = [values for it in (dialect, *related) for values in it.columns]
    main = related[0] if labels is None and related else dialect
    return outcome, replace(main, columns=columns)


def turn_of(path: str | os.PathLike[str]) -> tuple[int, str]:
    return threading.get_ident(), os.path.realpath(path)


def _take_labels(verb: str, labels: Any, given: dict[str, Any]) -> Dialect:
    """Puts the labels among the options, which loses those that are honoured here."""
    if isinstance(labels, Handle):
        dialect = labels._dialect
        is_fit = isinstance(labels._native, _native.Fit)
        if is_fit and "fit" in OPTIONS[verb] and "fit" not in given:
            given["fit"] = [labels._native]
        else:
            given["files"] = [labels._native.labels() if is_fit else labels._native]
    elif is_matrix(labels):
        dialect = _take_matrix(labels, given)
    else:
        if verb != "rank" and not given.get("comparisons"):
            labels, roles = with_levels(labels, given)
            given.update(roles)
        dialect = _take_table(labels, given)

    if "probabilities" in given:
        tables = given["probabilities"]
        tables = tables if isinstance(tables, list | tuple) else [tables]
        classes = _classes(given) if any(map(is_matrix, tables)) else []
        tables = [classifier_table(it, classes) if is_matrix(it) else it for it in tables]
        given["probabilities"] = [as_inputs(table)[0][0] for table in tables]
    return dialect


def _take_matrix(matrix: Any, given: dict[str, Any]) -> Dialect:
    if "update" in given:
        raise InputError("a matrix does not say which rows are new; update with a table")
    if "fit" in given:
        with suppress(InputError):  # It may be a table of matrices.
            given.setdefault("classes", _as_fit(given["fit"]).labels().classes())
    native, dialect = from_matrix(matrix, given)
    for name in (*SCHEME, "missing"):
        given.pop(name, None)
    given["files"] = [native]
    return dialect


def _take_table(table: Any, given: dict[str, Any]) -> Dialect:
    inputs, dialect = as_inputs(table, given, is_labels=True)
    if given.get("ordinal") and "classes" not in given and (order := dialect.order()):
        external = texts(given.get("external", []))
        given["classes"] = [name for name in texts(order) if name not in external]
    names = [values.column for values in dialect.columns]
    # The reader takes a number as a position, where a frame may have a column of that name.
    for role in given.keys() & ROLES:
        given[role] = ",".join(
            str(names.index(name) + 1) if name in names and name.isdigit() else name
            for name in texts(given[role])
        )
    given["files"] = inputs
    return dialect


def _as_fit(fit: Any) -> _native.Fit:
    native: _native.Fit = fit._native if isinstance(fit, Handle) else _native.Fit.load(fit)
    return native


def _classes(given: Mapping[str, Any]) -> list[str]:
    """The columns of a classifier's matrix are in this order, which takes a look at the labels."""
    fit = given.get("fit", given.get("update"))
    if fit is not None:
        return (fit[0] if isinstance(fit, list) else _as_fit(fit)).labels().classes()
    names = (given.keys() & OPTIONS["convert"]) - {"output", "probabilities", "checked"}
    request = {name: _arguments("convert", name, given[name])[0] for name in names}
    return _native.perform("convert", request, None, None).labels().classes()


def _arguments(verb: str, name: str, value: Any) -> tuple[list[Any], Dialect | None]:
    """What the library is given for an option, and its dialect if it is a table or a fit."""
    native = (_native.Input, _native.Labels, _native.Fit)
    if isinstance(value, list) and value and isinstance(value[0], native):
        return value, None
    if isinstance(value, Handle):
        return [value._native], value._dialect
    if verb == "next" and name in ("items", "skip"):
        if not isinstance(value, os.PathLike) and not is_frame(value):
            return list_of_items(value), None
    if name == "cost" and isinstance(value, Mapping) and "worker" not in value:
        value = {"worker": [*value], "cost": [*value.values()]}
    if OPTIONS[verb][name][0] and not (name == "init" and isinstance(value, str)):
        return as_inputs(value)
    if name == "prior_accuracy":
        beliefs = value.items() if isinstance(value, Mapping) else [(None, value)]
        return [_belief(*belief) for belief in beliefs], None
    if name == "lbfgs" and isinstance(value, Mapping):
        return [",".join(f"{setting}={number}" for setting, number in value.items())], None
    if name == "penalty":
        return [":".join(texts(value))], None
    if name in ("against", "left_wins"):
        return [",".join(texts(value))], None
    # An empty list of markers differs from none, which leaves the usual ones.
    return texts(value) or ([""] if name == "missing" else []), None


def _belief(worker: Any, belief: Any) -> str:
    prefix = "" if worker is None else f"{name_of(worker)}="
    return prefix + ":".join(texts(belief))
