"""The keyword arguments that several functions share. Each is the command line's option."""

import os
import sys
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, TypedDict

from ._errors import SettingError
from ._frames import name_of

Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Any
"""A pandas, polars or Arrow table, or a structured NumPy array."""
Listener: TypeAlias = Callable[[str, int, int | None], object]
Belief: TypeAlias = float | tuple[float, float]


class Scheme(TypedDict, total=False):
    """What the labels mean."""

    classes: Iterable[Hashable]
    external: Iterable[Hashable]
    ordinal: bool
    repeats: Literal["all", "first", "last"]
    merge_spellings: bool


class Source(TypedDict, total=False):
    """Where the answers are, where that is not recognised."""

    worker: str
    label: str
    worker_from: Literal["file", "folder", "sheet"]
    missing: Hashable | Iterable[Hashable]
    separator: str
    encoding: str
    header_row: int
    sheet: str
    records: str
    gold: Any
    progress: bool | Listener


class Layout(Source, total=False):
    item: str
    format: str
    transpose: bool
    skip_several: bool
    checked: Any
    probabilities: Any


class Reading(Scheme, Layout, total=False):
    """All that says what the data is."""


class Priors(TypedDict, total=False):
    prior: Literal["flat"] | float
    prior_accuracy: Belief | Mapping[Any, Belief]
    prevalence: Sequence[float]
    init: Literal["vote", "random", "identity", "pooled"]


class Tuning(Priors, total=False):
    """The settings of models. One that a model cannot honour is an error."""

    optimizer: Literal["lbfgs", "em"]
    relabel: Literal["assignment", "algorithm2", "none"]
    penalty: Literal["cv"] | float
    coins: int
    subtypes: int
    restarts: int
    hops: int
    max_iterations: int
    tolerance: float


class Updating(Layout, Tuning, total=False):
    pass


class Fitting(Reading, Tuning, total=False):
    model: str


class Sampling(Reading, Priors, total=False):
    pass


def check(options: Mapping[str, object], known: type, function: str) -> None:
    if unknown := [name for name in options if name not in known.__annotations__]:
        raise TypeError(f"{function}() got an unexpected keyword argument {unknown[0]!r}")


def refuse(options: Mapping[str, object], unwanted: Iterable[str], reason: str) -> None:
    if given := [name for name in unwanted if options.get(name) is not None]:
        raise SettingError(f"`{given[0]}` does not go with {reason}")


def listed(values: Any) -> list[Any]:
    """One value stands for a list of it."""
    if hasattr(values, "to_pylist"):
        return list(values.to_pylist())
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def for_native(options: Mapping[str, Any], **more: Any) -> dict[str, Any]:
    """The library knows every id and label by its name."""
    given = {name: value for name, value in {**options, **more}.items() if value is not None}
    for name in given.keys() & {"classes", "external", "missing", "items", "skip", "exclude"}:
        given[name] = [name_of(value) for value in listed(given[name])]
    for name in given.keys() & {"item", "worker", "label", "left", "right", "control", "positive"}:
        given[name] = name_of(given[name])
    if (beliefs := given.get("prior_accuracy")) is not None:
        beliefs = beliefs if isinstance(beliefs, Mapping) else {None: beliefs}
        given["prior_accuracy"] = [
            (name_of(worker) or None, *[*listed(belief), None][:2])
            for worker, belief in beliefs.items()
        ]
    return given


@contextmanager
def listening(options: Mapping[str, Any]) -> Iterator[Listener | None]:
    """`progress=True` keeps a line on standard error, once the work has taken a while."""
    progress, began, width = options.get("progress"), time.monotonic(), 0

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal width
        if time.monotonic() - began > 0.4:
            line = f"{stage} {done / total:.0%}" if total else f"{stage} {done:,}"
            width = max(width, len(line))
            print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield progress if callable(progress) else show if progress else None
    finally:
        if width:
            print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
