"""crowd-kit's classes and metrics, with their arguments, methods and attributes. It needs pandas.

from crowdlabel.crowdkit import DawidSkene  # in place of crowdkit.aggregation
"""

from ._dawid_skene import DawidSkene, OneCoinDawidSkene
from ._metrics import (
    accuracy_on_aggregates,
    alpha_krippendorff,
    consistency,
    entropy_threshold,
    uncertainty,
)
from ._models import GLAD, MACE, Auto
from ._pairwise import BradleyTerry, NoisyBradleyTerry
from ._sets import BinaryRelevance
from ._texts import ROVER
from ._votes import GoldMajorityVote, MajorityVote, Wawa

__all__ = [
    "GLAD",
    "MACE",
    "ROVER",
    "Auto",
    "BinaryRelevance",
    "BradleyTerry",
    "DawidSkene",
    "GoldMajorityVote",
    "MajorityVote",
    "NoisyBradleyTerry",
    "OneCoinDawidSkene",
    "Wawa",
    "accuracy_on_aggregates",
    "alpha_krippendorff",
    "consistency",
    "entropy_threshold",
    "uncertainty",
]

_ADVICE = {
    "KOS": 'use Auto, or crowdlabel.aggregate(model="belief-propagation")',
    "MMSR ZeroBasedSkill": "use Auto, or OneCoinDawidSkene for one skill a worker",
    "ClosestToAverage HRRASA RASA TextHRRASA TextRASA TextSummarization SegmentationEM "
    "SegmentationMajorityVote SegmentationRASA": "keep crowd-kit for open-ended text and masks",
}


def __getattr__(name: str) -> object:
    for names, advice in _ADVICE.items():
        if name in names.split():
            # An import would hide the message of an AttributeError.
            raise ImportError(f"crowdlabel has no {name}; {advice}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
