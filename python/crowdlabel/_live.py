"""A project that takes its labels one at a time."""

from __future__ import annotations

import os
import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _inputs, _native
from ._errors import warn
from ._fit import Fit
from ._frames import Dialect, Values, listed, name_of
from ._options import Path, Scheme, Table
from ._progress import Listener, listening
from ._tasks import check

if TYPE_CHECKING:
    from typing_extensions import Unpack

# For each of item, worker and label, the caller's values by name.
Originals: TypeAlias = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class LiveItem:
    """What is known of an item so far."""

    label: Any
    confidence: float
    is_settled: bool
    n_labels: int
    probabilities: dict[Any, float]


class Live:
    """Takes labels one at a time, and says what to ask of whom. Threads may share it.

    An item is settled at `confidence`. Call `refit` whenever the labels have doubled, and before
    you deliver.
    """

    def __init__(self, confidence: float = 0.95, **scheme: Unpack[Scheme]) -> None:
        check(scheme, _inputs.SCHEME, "Live")
        classes = listed(scheme.get("classes", ()))
        self._begin(
            _native.Live.begin(confidence, _inputs.scheme({**scheme, "classes": classes})), {}
        )
        for label in classes:
            self._name("label", label)

    @classmethod
    def load(cls, path: Path) -> Live:
        """Opens what `save` wrote, with ids and labels as text."""
        live = cls.__new__(cls)
        live._begin(_native.Live.load(os.fspath(path)), {})
        return live

    def save(self, path: Path) -> None:
        """Saves the project, with its open requests."""
        with self._lock:
            self._native.save(os.fspath(path))

    def push(
        self,
        item: Hashable,
        worker: Hashable,
        label: Hashable,
        confidence: float | Mapping[Any, float] | None = None,
    ) -> None:
        """Adds a label, or corrects the one that this worker gave this item.

        `confidence` is the probability that the worker gives their label, or each class.
        """
        with self._lock:
            vote = (
                self._name("item", item),
                self._name("worker", worker),
                self._name("label", label),
            )
            if confidence is None:
                self._native.push(*vote)
            elif isinstance(confidence, Mapping):
                shares = [(self._name("label", name), share) for name, share in confidence.items()]
                self._native.push_with_distribution(*vote, shares)
            else:
                self._native.push_with_confidence(*vote, confidence)

    def withdraw(self, item: Hashable, worker: Hashable) -> bool:
        """Takes back a label or a request, and says whether there was one."""
        with self._lock:
            return self._native.withdraw(name_of(item), name_of(worker))

    def set_class(self, item: Hashable, label: Hashable | None) -> None:
        """Says that an item's class is known, or with None that it no longer is."""
        with self._lock:
            self._native.set_class(self._name("item", item), self._name("label", label) or None)

    def add_item(self, item: Hashable) -> None:
        """Adds an item that has no label yet."""
        with self._lock:
            self._native.add_item(self._name("item", item))

    def add_worker(self, worker: Hashable) -> None:
        """Adds a worker who may be asked."""
        with self._lock:
            self._native.add_worker(self._name("worker", worker))

    def dismiss(self, worker: Hashable) -> bool:
        """Asks no more of a worker, and says whether they were known."""
        with self._lock:
            return self._native.dismiss(name_of(worker))

    def ask(self, worker: Hashable | None = None) -> tuple[Any, Any] | None:
        """The item to label next and who should, or None if nothing is left to ask of `worker`."""
        with self._lock:
            found = self._native.ask(self._name("worker", worker) or None)
            return found and (self._value("item", found[0]), self._value("worker", found[1]))

    def item(self, item: Hashable) -> LiveItem:
        """An item as it stands. One that is not known is a KeyError."""
        with self._lock:
            found, classes = self._native.item(name_of(item)), self._native.classes()
        if found is None:
            raise KeyError(item)
        label, confidence, is_settled, n_labels, shares = found
        by_class = {self._value("label", name): p for name, p in zip(classes, shares, strict=True)}
        return LiveItem(
            label and self._value("label", label), confidence, is_settled, n_labels, by_class
        )

    @property
    def workers(self) -> Table:
        """Each worker's labels, running accuracy, and whether the last refit flagged them."""
        with self._lock:
            return self._dialect("worker").table(self._native.workers())

    def refit(self, progress: bool | Listener = False) -> Fit:
        """Fits the default model from the current state, and goes on from there."""
        with self._lock, listening(progress) as listener:
            fit = Fit(self._native.refit(listener), self._dialect("item", "worker", "label"))
        warn(fit.warnings)
        return fit

    def _begin(self, native: _native.Live, originals: Originals) -> None:
        self._native, self._lock = native, threading.Lock()
        self._originals: Originals = {"item": {}, "worker": {}, "label": {}, **originals}

    def _name(self, role: str, value: Hashable) -> str:
        if name := name_of(value):
            self._originals[role].setdefault(name, value)
        return name

    def _value(self, role: str, name: str) -> Any:
        return self._originals[role].get(name, name)

    def _dialect(self, *roles: str) -> Dialect:
        known = ((role, self._originals[role]) for role in roles)
        return Dialect(
            columns=[Values(role, np.fromiter(it.values(), object), [*it]) for role, it in known]
        )

    def __getstate__(self) -> tuple[bytes, Originals]:
        with self._lock:
            return self._native.to_bytes(), {role: dict(it) for role, it in self._originals.items()}

    def __setstate__(self, state: tuple[bytes, Originals]) -> None:
        self._begin(_native.Live.from_bytes(state[0]), state[1])
