"""How results show in a notebook."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from . import _options
from ._frames import NativeTable

_N_SHOWN = 8


class Report:
    """One HTML page, which needs no network. A notebook shows it."""

    def __init__(self, html: str) -> None:
        self.html = html

    def save(self, path: _options.Path) -> None:
        """Writes the page."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        return f'<iframe sandbox srcdoc="{escape(self.html)}" width="100%" height="800"></iframe>'


def preview(lines: Iterable[str], table: NativeTable) -> str:
    """Some sentences, and a table's first rows."""
    columns = [
        [
            f"{value:.3f}" if isinstance(value, float) else str(value)
            for value in column[:_N_SHOWN].tolist()
        ]
        if not isinstance(column, tuple)
        else [column[0][code] if code >= 0 else "" for code in column[1][:_N_SHOWN]]
        for _, column in table
    ]
    rows = [
        _cells("th", (name for name, _ in table)),
        *(_cells("td", row) for row in zip(*columns, strict=True)),
    ]
    return _cells("p", lines) + f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _cells(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
