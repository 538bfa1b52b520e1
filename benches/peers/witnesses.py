"""A classifier as a witness, beside cleanlab's CROWDLAB, and what an audit costs."""

from pathlib import Path
from statistics import mean, median

import pandas as pd
from measure import CROWDLABEL, accuracy, aggregate, header, row, run, simulate, versus
from run import WORK

N_SEEDS = 20


def trial(folder: Path, seed: int) -> dict[str, float]:
    """Three labels an item, and a forest that is cross-validated on their vote."""
    from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import cross_val_predict

    labels = pd.read_csv(folder / "label.csv").drop_duplicates(["item", "worker"])
    labels = labels.sample(frac=1, random_state=seed).groupby("item").head(3)
    labels["label"], classes = pd.factorize(labels["label"], sort=True)
    wide = labels.pivot(index="item", columns="worker", values="label")
    features = pd.read_csv(folder / "features.csv", index_col="item").loc[wide.index]
    truth = pd.read_csv(folder / "truth.csv", index_col="item")["truth"].loc[wide.index]

    vote, model = get_majority_vote_label(wide), RandomForestClassifier(random_state=seed)
    forest = cross_val_predict(model, features, vote, method="predict_proba")
    quality = get_label_quality_multiannotator(wide, forest, verbose=False)["label_quality"]
    labels.assign(label=classes[labels["label"]]).to_csv(WORK / "thin.csv", index=False)
    pd.DataFrame(forest, wide.index, classes).to_csv(WORK / "forest.csv")

    def ours(*options: str) -> float:
        aggregate(WORK / "thin.csv", *options)
        return float(accuracy(folder / "truth.csv"))

    return {
        "`auto`": ours(),
        "the forest": (classes[forest.argmax(axis=1)] == truth).mean(),
        "CROWDLAB": (classes[quality["consensus_label"].to_numpy(int)] == truth).mean(),
        "`auto` with the forest": ours("--probabilities", "forest.csv"),
    }


def classifier(data: Path) -> None:
    trials = [trial(data / "income94", seed) for seed in range(N_SEEDS)]
    header("`income94`, three labels an item", "Accuracy", "Draws at least level with CROWDLAB")
    for method in trials[0]:
        n_level = sum(one[method] >= one["CROWDLAB"] - 1e-4 for one in trials)
        row(method, f"{mean(one[method] for one in trials):.3f}", f"{n_level} of {N_SEEDS}")


def audit(data: Path) -> None:
    header("With 300 checked items", "`aggregate`, without them", "`audit`", "ratio")
    sets = {f"`{name}`": data / name / "label.csv" for name in ("rte", "web", "llmjudge")}
    for name, labels in {**sets, "10⁷ labels": simulate(10**7)}.items():
        truth = labels.with_name("truth.csv") if name in sets else labels.with_suffix(".truth")
        pd.read_csv(truth).sample(300, random_state=0).to_csv(WORK / "checked.csv", index=False)
        commands = [("aggregate", "-o", "result.csv"), ("audit", "--checked", "checked.csv")]
        runs = [[run(CROWDLABEL, *each, labels).seconds for each in commands] for _ in range(7)]
        plain, audited = map(median, zip(*runs, strict=True))
        versus(name, plain, audited)
