"""How results show in a notebook."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from . import _options
from ._frames import NativeTable

_N_SHOWN = 8


@dataclass(frozen=True)
class Picture:
    """One picture of a report, as SVG. A notebook shows it."""

    caption: str
    svg: str = field(repr=False)

    def save(self, path: _options.Path) -> None:
        """Writes the SVG file."""
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """One HTML page, which needs no network. A notebook shows it, and each of its `pictures`."""

    def __init__(self, html: str, pictures: Iterable[Sequence[str]] = ()) -> None:
        self.html = html
        self.pictures = {name: Picture(caption, svg) for name, caption, svg in pictures}

    def save(self, path: _options.Path) -> None:
        """Writes the page."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        return f'<iframe sandbox srcdoc="{escape(self.html)}" width="100%" height="800"></iframe>'


def preview(lines: Iterable[str], table: NativeTable) -> str:
    """Some sentences, and a table's first rows."""
    columns = [
        [_shown(value) for value in column[:_N_SHOWN].tolist()]
        if not isinstance(column, tuple)
        else [column[0][code] if code >= 0 else "" for code in column[1][:_N_SHOWN]]
        for _, column in table
    ]
    rows = [
        _cells("th", (name for name, _ in table)),
        *(_cells("td", row) for row in zip(*columns, strict=True)),
    ]
    first = table[0][1]
    n_rows = len(first[1] if isinstance(first, tuple) else first)
    cut = [f"These are the first {_N_SHOWN} of {n_rows:,} rows."] if n_rows > _N_SHOWN else []
    body = "</tr><tr>".join(rows)
    return f"{_cells('p', lines)}<table><tr>{body}</tr></table>{_cells('p', cut)}"


def _shown(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.3f}"
    return "" if value is None else str(value)


def _cells(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
