"""The keyword arguments of each function. Each is the command line's option of that name."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ._progress import Listener

Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Any
"""A pandas, polars or Arrow table, or a structured NumPy array."""
Names: TypeAlias = Hashable | Iterable[Hashable]
MarkKind: TypeAlias = Literal["spans", "boxes", "transcripts"]
Belief: TypeAlias = float | tuple[float, float]


class Running(TypedDict, total=False):
    progress: bool | Listener
    threads: int
    output: Path


class Writing(Running, total=False):
    raw: bool


class Showing(Writing, total=False):
    json: bool


class Scheme(TypedDict, total=False):
    """What the labels mean."""

    classes: Iterable[Hashable]
    external: Names
    ordinal: bool
    repeats: Literal["all", "first", "last"]
    merge_spellings: bool


class Reading(Scheme, total=False):
    """Where the answers are, where that is not recognised."""

    item: Names
    worker: Names
    label: Names
    format: str
    worker_from: Literal["file", "folder", "sheet"]
    transpose: bool
    gold: Any
    drop_workers: Names
    missing: Names
    separator: str
    encoding: str
    header_row: int
    sheet: str
    records: str
    skip_several: bool
    skip_unnamed: bool
    skip_self: bool


class Kinds(TypedDict, total=False):
    multi_label: bool
    answers: MarkKind
    all_questions: bool


class Stated(TypedDict, total=False):
    """How to read the confidence that workers state."""

    confidence_scale: Literal["probability", "percent", "log", "score"]
    ignore_confidence: bool


class StatedColumn(Stated, total=False):
    confidence: str


class Checked(TypedDict, total=False):
    checked: Any


class Evidence(Checked, total=False):
    probabilities: Any


class ItemColumns(TypedDict, total=False):
    item_data: Any
    keep: Names


class Saving(TypedDict, total=False):
    update: Any
    save: Path


class Seeded(TypedDict, total=False):
    seed: int


class Priors(Seeded, total=False):
    model: str
    init: Any
    prior: Literal["flat"] | float
    prior_accuracy: Belief | Mapping[Any, Belief]
    prevalence: Sequence[float]


class Fitting(Priors, total=False):
    """The settings of models. One that a model cannot honour is an error."""

    optimizer: Literal["lbfgs", "em"]
    relabel: Literal["assignment", "algorithm2", "none"]
    lbfgs: Mapping[str, float]
    penalty: Literal["cv"] | float | tuple[float, float]
    coins: int
    subtypes: int
    restarts: int
    hops: int
    max_iterations: int
    tolerance: float


class Project(Reading, Kinds, Stated, Evidence, Fitting, total=False):
    pass


class Claims(TypedDict, total=False):
    level: float
    max_error: float


class Aggregate(
    Reading, StatedColumn, Evidence, ItemColumns, Fitting, Saving, Writing, total=False
):
    summary: Path
    to: Literal["bio", "coco"]


class Convert(Reading, Kinds, StatedColumn, Evidence, ItemColumns, Writing, total=False):
    pass


class Predict(Convert, total=False):
    prevalence: Sequence[float]


class Rank(Reading, Kinds, ItemColumns, Saving, Writing, total=False):
    model: Literal["auto", "bradley-terry"]
    prior: Literal["default", "flat"]
    left: str
    right: str
    left_wins: Names
    left_score: str
    right_score: str
    lower_wins: bool
    count: str
    cluster: str
    scale: Literal["log-odds", "elo"]
    control: str
    workers: Path


class Audit(Project, StatedColumn, Claims, ItemColumns, Showing, total=False):
    draw: int
    by: Names
    subset: bool
    cost: Any


class Grouping(TypedDict, total=False):
    by: Names
    positive: Names
    mean: bool
    against: Names
    cluster: str


class Estimate(Project, Grouping, StatedColumn, Showing, total=False):
    item_data: Any
    level: float


class Report(Project, Grouping, Claims, ItemColumns, Running, total=False):
    pictures: Path
    comparisons: bool
    title: str
    pseudonyms: bool
    confidence: float


class Workers(Project, StatedColumn, Showing, total=False):
    comparisons: bool
    reference: Names
    allowance: float
    by: str
    item_data: Any


class Review(Project, ItemColumns, Showing, total=False):
    limit: int


class Agreement(Reading, Kinds, Seeded, Showing, total=False):
    level: Literal["nominal", "ordinal", "interval"]
    pairs: bool
    min_items: int


class Next(Convert, Seeded, total=False):
    items: Any
    skip: Any
    policy: Literal["auto", "opt-kg", "kg", "uniform"]
    assign: bool
    exclude: Names
    max_per_worker: int


class Plan(Project, StatedColumn, Showing, total=False):
    labels_per_item: Sequence[int]
    target: float
    budget: int
    total_items: int


class Evaluate(Showing, total=False):
    multi_label: bool
    answers: MarkKind
    comparisons: bool
    ordinal: bool
    classes: Iterable[Hashable]
    missing: Names


class Compare(Reading, Kinds, StatedColumn, Evidence, Seeded, Showing, total=False):
    models: Sequence[str]
    truth: Any


class Sample(Reading, Kinds, StatedColumn, Checked, Priors, Writing, total=False):
    positive: Hashable
    chains: int
    warmup: int
    draws: int
    level: float
    save_probabilities: Path
    save_draws: Path
    patterns: Path


class Relabel(Running, total=False):
    output_dir: Path
    method: Literal["assignment", "algorithm2"]
    workloads: Sequence[float]
    tau: str
    pi: str
    se: str
    sp: str
    recode: Sequence[str]
    also: Sequence[str]


class Simulate(Seeded, Writing, total=False):
    items: int
    workers: int
    num_classes: int
    labels_per_item: int
    accuracy: float
    unsure: float
    spammers: float
    skew: float
    parameters: Path
    truth: Path
