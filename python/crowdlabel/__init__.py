"""Finds each item's true class from the labels of workers who disagree.

    fit = crowdlabel.aggregate(labels)  # a pandas, polars or Arrow table, a NumPy matrix or a path
    fit.items
    fit.workers

`crowdlabel.crowdkit` has the classes of crowd-kit.
"""

from . import _native
from ._answers import MarkFit, Ranking, SetFit
from ._confusion import Confusion
from ._draws import read_draws
from ._errors import (
    CrowdlabelError,
    CrowdlabelWarning,
    FileError,
    InputError,
    SettingError,
    TooLargeError,
    UnsupportedError,
)
from ._fit import Fit, load, locked
from ._labels import Labels
from ._live import Live, LiveItem
from ._notebook import Picture, Report
from ._raters import Posterior, Repair, relabel, sample
from ._verbs import (
    Crowd,
    aggregate,
    agreement,
    audit,
    compare,
    convert,
    estimate,
    evaluate,
    models,
    next,
    plan,
    predict,
    rank,
    read,
    report,
    review,
    simulate,
    workers,
)

__version__ = _native.VERSION

__all__ = [
    "Confusion",
    "Crowd",
    "CrowdlabelError",
    "CrowdlabelWarning",
    "FileError",
    "Fit",
    "InputError",
    "Labels",
    "Live",
    "LiveItem",
    "MarkFit",
    "Picture",
    "Posterior",
    "Ranking",
    "Repair",
    "Report",
    "SetFit",
    "SettingError",
    "TooLargeError",
    "UnsupportedError",
    "aggregate",
    "agreement",
    "audit",
    "compare",
    "convert",
    "estimate",
    "evaluate",
    "load",
    "locked",
    "models",
    "next",
    "plan",
    "predict",
    "rank",
    "read",
    "read_draws",
    "relabel",
    "report",
    "review",
    "sample",
    "simulate",
    "workers",
]
