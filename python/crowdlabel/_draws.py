"""Draws as arrays, which is how ArviZ takes them."""

import os
import pathlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._options import Path


def read_draws(files: Path | Sequence[Path]) -> dict[str, NDArray[np.float64]]:
    """Each variable of the files that `sample` saved, as chains × draws × its own indices."""
    paths = [files] if isinstance(files, str | os.PathLike) else files
    return arrays(pathlib.Path(path).read_text(encoding="utf-8") for path in paths)


def arrays(texts: Iterable[str]) -> dict[str, NDArray[np.float64]]:
    headers, chains = set(), []
    for text in texts:
        lines = [line for line in text.splitlines() if line and not line.startswith("#")]
        if len(lines) < 2 or "chain__" not in (header := tuple(lines[0].split(","))):
            raise InputError("this is no file of draws that `sample` saved")
        try:
            rows = np.loadtxt(lines[1:], delimiter=",", ndmin=2)
        except ValueError as error:
            raise InputError(f"the draws cannot be read: {error}") from None
        numbers = rows[:, header.index("chain__")]
        chains += [rows[numbers == number] for number in np.unique(numbers)]
        headers.add(header)
    if len(headers) != 1 or len({chain.shape for chain in chains}) != 1:
        raise InputError("the chains must have the same variables and the same number of draws")

    header, draws = headers.pop(), np.stack(chains)
    found = {}
    for name in dict.fromkeys(it.split(".")[0] for it in header if not it.endswith("__")):
        columns = [at for at, it in enumerate(header) if it.split(".")[0] == name]
        sizes = [int(index) for index in header[columns[-1]].split(".")[1:]]
        # Stan's first index runs fastest.
        found[name] = draws[:, :, columns].reshape((*draws.shape[:2], *sizes), order="F")
    return found
