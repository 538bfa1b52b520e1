"""Finds each item's true class from the labels of workers who disagree.

    fit = crowdlabel.aggregate(labels)  # a pandas, polars or Arrow table, a NumPy matrix or a path
    fit.items
    fit.workers

`crowdlabel.crowdkit` has the classes of crowd-kit.
"""

from ._advice import agreement, audit, evaluate, next, plan, report, workers
from ._answers import Ranking, SetFit, rank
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
from ._fit import Fit, aggregate, load, locked
from ._labels import Labels, read
from ._live import Live, LiveItem
from ._native import models
from ._notebook import Report
from ._raters import Posterior, Repair, relabel, sample

__all__ = [
    "CrowdlabelError",
    "CrowdlabelWarning",
    "FileError",
    "Fit",
    "InputError",
    "Labels",
    "Live",
    "LiveItem",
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
    "evaluate",
    "load",
    "locked",
    "models",
    "next",
    "plan",
    "rank",
    "read",
    "read_draws",
    "relabel",
    "report",
    "sample",
    "workers",
]
