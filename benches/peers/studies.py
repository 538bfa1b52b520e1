"""Scores `auto`, the vote and crowd-kit's Dawid-Skene on every public set, study by study."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measure import aggregate, header, row, versus
from run import WORK

KINDS = {"crowd": "crowds", "llm": "language models", "weak": "rules"}
METHODS = ["`auto`", "vote", "crowd-kit"]
# Calibration error, and a loss to the vote, are noise on fewer truths than this.
ENOUGH_TRUTHS = 200
SURE = 0.95
# Of the sets with this many labels, those with the smallest lead in speed are listed.
LARGE = 10**4


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def ours(labels: Path, *options: str) -> tuple[pd.DataFrame, float]:
    """Each item's probabilities, and the seconds that fitting took."""
    summary = aggregate(labels, "--raw", *options, repeats=3)[1]
    result = read(WORK / "result.csv").set_index("item").filter(regex="^p_").astype(float)
    return result.rename(columns=lambda name: name[2:]), summary["seconds"]["fit"]


def theirs(labels: Path) -> tuple[pd.DataFrame, float]:
    from crowdkit.aggregation import DawidSkene

    table = read(labels).rename(columns={"item": "task"})
    began = time.perf_counter()
    model = DawidSkene().fit(table)
    return model.probas_, time.perf_counter() - began


def score(result: pd.DataFrame, truth: pd.Series) -> dict[str, float]:
    """Ties share their credit, and log loss clips at 10⁻⁶."""
    truth = truth[truth.index.isin(result.index)]
    probabilities = result.loc[truth.index].to_numpy()
    is_true = truth.to_numpy(str)[:, None] == result.columns.to_numpy(str)
    confidence = probabilities.max(axis=1)
    wins = probabilities >= confidence[:, None] - 1e-9
    credit = (wins & is_true).sum(axis=1) / wins.sum(axis=1)
    gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), confidence - credit)
    return {
        "truths": len(truth),
        "accuracy": credit.mean(),
        "log_loss": -np.log((probabilities * is_true).sum(axis=1).clip(1e-6)).mean(),
        "calibration": np.abs(gaps).sum() / len(truth) if len(truth) >= ENOUGH_TRUTHS else np.nan,
        "sure": (confidence >= SURE).mean(),
        "sure_wrong": ((confidence >= SURE) * (1 - credit)).mean(),
    }


def trials(data: Path) -> Iterator[dict[str, object]]:
    index = read(data / "index.csv")
    for entry in index[index["kind"].isin(KINDS)].to_dict("records"):
        labels = data / entry["name"] / "label.csv"
        truth = read(labels.with_name("truth.csv")).set_index("item")["truth"]
        n_labels = len(read(labels))
        order = ["--ordinal"] if entry["ordered"] == "yes" else []
        results = ours(labels, *order), ours(labels, "--model", "majority"), theirs(labels)
        for method, (result, seconds) in zip(METHODS, results, strict=True):
            costs = {"seconds": seconds, "n_labels": n_labels}
            yield {**entry, "method": method, **costs, **score(result, truth)}


def print_summary(by_study: pd.DataFrame) -> None:
    header(
        "", "Accuracy", *KINDS.values(), "Log loss", "Calibration error", "Sure", "of which wrong"
    )
    for method in METHODS:
        own = by_study.xs(method, level="method")
        mean, kinds = own.mean(), own["accuracy"].groupby("kind").mean()
        accuracies = [f"{value:.3f}" for value in (mean["accuracy"], *kinds[list(KINDS)])]
        confidence = f"{mean['log_loss']:.2f}", f"{mean['calibration']:.3f}", f"{mean['sure']:.0%}"
        row(method, *accuracies, *confidence, f"{mean['sure_wrong'] / mean['sure']:.1%}")


def print_studies(sets: pd.DataFrame, by_study: pd.DataFrame) -> None:
    header("Study (sets)", *METHODS, "`auto` less the vote", "Log loss, in that order")
    for (kind, study), own in by_study.groupby(["kind", "study"]):
        own = own.droplevel(["kind", "study"]).loc[METHODS]
        n_sets = sets[sets["study"] == study]["name"].nunique()
        gain = f"{100 * (own['accuracy'].iloc[0] - own['accuracy'].iloc[1]):+.1f}"
        row(
            f"`{study}` ({n_sets}, {KINDS[kind]})",
            *(f"{value:.3f}" for value in own["accuracy"]),
            f"**{gain}**" if float(gain) < 0 else gain,
            ", ".join(f"{value:.2f}" for value in own["log_loss"]),
        )


def print_losses(sets: pd.DataFrame) -> None:
    header("A point or more below the vote", "Truths", *METHODS)
    table = sets.pivot(index=["name", "truths"], columns="method", values="accuracy")[METHODS]
    for (name, truths), own in table[table["`auto`"] <= table["vote"] - 0.01].iterrows():
        row(f"`{name}`", f"{truths:,}", *(f"{value:.3f}" for value in own))


def studies(data: Path) -> None:
    sets = pd.DataFrame(trials(data))
    by_study = sets.groupby(["kind", "study", "method"]).mean(numeric_only=True)
    print_summary(by_study)
    print_studies(sets, by_study)
    print_losses(sets)
    header("Fitting every set", "crowdlabel", "peer", "ratio")
    seconds = sets.groupby("method")["seconds"].sum()
    versus("`auto` and Dawid-Skene", seconds["`auto`"], seconds["crowd-kit"])
    large = sets[sets["n_labels"] >= LARGE].pivot(index="name", columns="method", values="seconds")
    for name in (large["crowd-kit"] / large["`auto`"]).nsmallest(3).index:
        versus(f"`{name}`", large["`auto`"][name], large["crowd-kit"][name])
