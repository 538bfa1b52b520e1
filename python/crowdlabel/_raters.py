"""Posterior intervals, and the repair of Stan's fits."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._draws import arrays
from ._errors import SettingError, warn
from ._fit import Fit
from ._frames import Dialect
from ._labels import as_folded
from ._options import Path, Sampling, Table, check, for_native, listening

if TYPE_CHECKING:
    from typing_extensions import Unpack

_check_options = check


class Posterior:
    """Draws of the prevalence and the confusion matrices."""

    def __init__(self, native: _native.Posterior, dialect: Dialect) -> None:
        self._native, self._dialect = native, dialect

    @cached_property
    def estimates(self) -> Table:
        """Each parameter's mean, interval, R-hat and effective size."""
        return self._dialect.table(self._native.estimates())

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
        return self._native.notes()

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


def sample(
    labels: Any,
    *,
    model: str = "dawid-skene",
    positive: Hashable | None = None,
    chains: int = 4,
    warmup: int = 500,
    draws: int = 1000,
    level: float = 0.9,
    align: bool = True,
    check: bool = True,
    seed: int = 0,
    **options: Unpack[Sampling],
) -> Posterior:
    """Gives posterior means and intervals for prevalence and confusion, and checks the model.

    `model` is pooled, dawid-skene, class-conditional, homogeneous or random-effects. With a
    `positive` class, each worker also gets a sensitivity, a specificity and predictive values.
    """
    _check_options(options, Sampling, "sample")
    data = as_folded(labels.labels if isinstance(labels, Fit) else labels, options)
    given = for_native(options, model=model, positive=positive, level=level, seed=seed)
    given |= {"chains": chains, "warmup": warmup, "draws": draws, "align": align, "check": check}
    with listening(options) as listener:
        native = _native.Posterior.sample(data._native, given, listener)
    warn([*data._native.warnings(), *native.warnings()])
    return Posterior(native, data._dialect)


@dataclass(frozen=True)
class Repair:
    """The text of each repaired file, and the largest R-hat before and after."""

    texts: list[str]
    r_hat: tuple[float, float] | None


def relabel(
    files: Path | Sequence[Path],
    *,
    output_dir: Path | None = None,
    method: Literal["assignment", "algorithm2"] = "assignment",
    workloads: Sequence[float] | None = None,
    tau: str | None = None,
    pi: str | None = None,
    se: str | None = None,
    sp: str | None = None,
    recode: Sequence[str] | None = None,
    also: Sequence[str] | None = None,
) -> Repair:
    """Repairs label switching in CmdStan's CSV files, and writes them into `output_dir` if given.

    `tau`, `pi`, `se` and `sp` are the Stan program's names for the prevalence, the confusions,
    the sensitivities and the specificities. `recode` lists variables that hold sampled classes,
    and `also` others whose last index is the class.
    """
    paths = [*map(pathlib.Path, [files] if isinstance(files, str | os.PathLike) else files)]
    targets = [pathlib.Path(output_dir, path.name) for path in paths if output_dir is not None]
    if len({path.resolve() for path in paths + targets}) < len(paths + targets):
        raise SettingError("one file would replace another; choose another `output_dir`")
    given = {"tau": tau, "pi": pi, "se": se, "sp": sp, "recode": recode, "also": also}
    chains = [path.read_bytes().decode() for path in paths]
    texts, r_hat, warnings = _native.relabel(
        chains, {**given, "method": method, "workloads": workloads}
    )
    warn(warnings)
    for target, text in zip(targets, texts, strict=False):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())
    return Repair(texts, r_hat)
