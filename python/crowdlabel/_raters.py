"""Posterior intervals, and the repair of Stan's fits."""

from __future__ import annotations

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _options
from ._draws import arrays
from ._errors import SettingError
from ._fit import Fit
from ._frames import Dialect, NativeTable
from ._notebook import preview
from ._options import Path, Table
from ._tasks import perform

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Stored:
    """All that a posterior asks of the library, in a form that can be pickled."""

    def __init__(self, native: _native.Outcome, n_chains: int) -> None:
        self._table = native.table()
        self._fit = native.fit().to_bytes()
        self._patterns = native.patterns()
        self._findings = native.findings()
        self._draws = {chain: native.draws(chain) for chain in (None, *range(n_chains))}

    def table(self) -> NativeTable:
        return self._table

    def fit(self) -> _native.Fit:
        return _native.Fit.from_bytes(self._fit)

    def patterns(self) -> NativeTable | None:
        return self._patterns

    def findings(self) -> list[str]:
        return self._findings

    def draws(self, chain: int | None) -> bytes:
        if chain not in self._draws:
            raise SettingError(f"there is no chain {chain}")
        return self._draws[chain]


class Posterior:
    """Draws of the prevalence and the confusion matrices."""

    def __init__(self, native: _native.Outcome | _Stored, dialect: Dialect) -> None:
        self._native = native
        self._dialect = dialect

    @cached_property
    def estimates(self) -> Table:
        """Each parameter's mean, interval, R-hat and effective size."""
        return self._dialect.table(self._native.table())

    @cached_property
    def fit(self) -> Fit:
        """Each item's probabilities, averaged over the draws."""
        return Fit(self._native.fit(), self._dialect)

    @property
    def patterns(self) -> Table | None:
        """The observed and expected items of each pattern of labels, where all rate all."""
        patterns = self._native.patterns()
        return None if patterns is None else self._dialect.table(patterns)

    @property
    def notes(self) -> list[str]:
        """What the check of the model found."""
        return self._native.findings()

    @cached_property
    def draws(self) -> dict[str, NDArray[np.float64]]:
        """Each variable as chains × draws × its own indices, which is how ArviZ takes them.

        `tau` is the prevalence, and `pi` is indexed by worker, in sorted order, class and label.
        """
        return arrays([self._native.draws(None).decode()])

    def save_draws(self, path: Path, chain: int | None = None) -> None:
        """Writes the draws of all chains, or of one counting from 0, as CmdStan does.

        CmdStan's own readers take a file for one chain. `read_draws` keeps the chains apart.
        """
        pathlib.Path(path).write_bytes(self._native.draws(chain))

    def __reduce__(self) -> tuple[Any, ...]:
        native = self._native
        stored = native if isinstance(native, _Stored) else _Stored(native, len(self.draws["tau"]))
        return Posterior, (stored, self._dialect)

    def _repr_html_(self) -> str:
        return preview(self.notes, self._native.table())


def sample(
    labels: Any, *, align: bool = True, check: bool = True, **options: Unpack[_options.Sample]
) -> Posterior:
    """Gives posterior means and intervals for prevalence and confusion, and checks the model.

    `model` is pooled, dawid-skene, class-conditional, homogeneous or random-effects. With a
    `positive` class, each worker also gets a sensitivity, a specificity and predictive values.
    """
    return Posterior(*perform("sample", labels, options, no_align=not align, no_check=not check))


@dataclass(frozen=True)
class Repair:
    """The text of each repaired file, and the largest R-hat before and after."""

    texts: list[str]
    r_hat: tuple[float, float] | None


def relabel(files: Path | Sequence[Path], **options: Unpack[_options.Relabel]) -> Repair:
    """Repairs label switching in CmdStan's CSV files, and writes them into `output_dir` if given.

    `tau`, `pi`, `se` and `sp` are the Stan program's names for the prevalence, the confusions,
    the sensitivities and the specificities. `recode` lists variables that hold sampled classes,
    and `also` others whose last index is the class.
    """
    return Repair(*perform("relabel", None, options, files=files)[0].repairs())
