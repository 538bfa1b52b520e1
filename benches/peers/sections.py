"""The comparisons, each printed as a Markdown table. run.py calls this."""

import csv
import json
import re
import sys
from pathlib import Path
from statistics import median

import cmdstan
import numpy as np
import pandas as pd
from frames import frames
from marks import marks
from measure import (
    CROWDLABEL,
    accuracy,
    aggregate,
    crowd_kit,
    header,
    row,
    run,
    seconds,
    simulate,
    versus,
)
from package import package
from rankings import rankings
from run import HERE, WORK
from studies import studies
from witnesses import audit, classifier

SETS = "bluebird web dog rte CF MS ZenCrowd_in product trec adult llmjudge"
MODELS = ("dawid-skene", "auto")
DAWID_SKENE = ["--model", "dawid-skene"]
HOPS = 20
AGAINST = ["crowdlabel", "peer", "ratio"]


def shuffled(labels: Path) -> Path:
    path = labels.with_suffix(".shuffled.csv")
    if not path.exists():
        pd.read_csv(labels).sample(frac=1, random_state=1).to_csv(path, index=False)
    return path


def renamed(labels: Path) -> Path:
    """With long, quoted ids in no order, as an export has them."""
    path = labels.with_suffix(".renamed.csv")
    if not path.exists():
        table = pd.read_csv(labels)
        items, names = pd.factorize(table["item"])
        numbers = np.random.default_rng(1).permutation(len(names))
        table["item"] = pd.Index([f"images/{number:08}.jpg" for number in numbers])[items]
        table["worker"] = "annotator-" + table["worker"]
        table.to_csv(path, index=False, quoting=csv.QUOTE_NONNUMERIC)
    return path


def as_integers(labels: Path) -> Path:
    table = pd.read_csv(labels)
    numbers = [table[name].str[1:].astype(int) - 1 for name in ("item", "worker")]
    np.array([*numbers, table["label"]], "<u4").tofile(WORK / "columns.bin")
    return WORK / "columns.bin"


def kernel(_: Path) -> None:
    header("An iteration of EM, 10⁶ labels, one core", "crowdlabel", "bare", "ratio")
    output = " ".join(run("cargo", "bench", "-q", "--bench", "kernel").output)
    for name, ours, bare in re.findall(r"in turns, (.+?): iteration (\S+) s, bare (\S+)", output):
        row(name, seconds(float(ours)), seconds(float(bare)), f"{float(ours) / float(bare):.2f}")


def columns(_: Path) -> None:
    def ours(path: Path) -> list[str]:
        return run("cargo", "bench", "-q", "--bench", "columns", path).output

    header("50 iterations of Dawid-Skene, from integer columns", *AGAINST, "check")
    labels = simulate(10**6)
    for name, path in [("grouped", labels), ("shuffled", shuffled(labels))]:
        mine, theirs = ours(as_integers(path)), crowd_kit("columns", WORK / "columns.bin").output
        check = f"{mine[1]} and {theirs[1]} iterations"
        versus(f"crowd-kit, 10⁶ labels, {name}", float(mine[0]), float(theirs[0]), check)
    manifest, target = HERE / "symplex" / "Cargo.toml", WORK / "symplex"
    build: list[str | Path] = ["--release", "--manifest-path", manifest, "--target-dir", target]
    # symplex visits a cell for every item and worker, so 1,000 workers allow only a small crowd.
    for n_labels, workers, name in [
        (10**6, 10, "10⁶ labels, 10 workers"),
        (10**4, 1000, "10⁴ labels"),
    ]:
        mine = ours(as_integers(simulate(n_labels, workers=workers)))
        theirs = run("cargo", "run", *build, "--example", "timing", WORK / "columns.bin").output
        check = f"log L {float(mine[2]):.1f} and {float(theirs[2]):.1f}"
        versus(f"symplex, {name}", float(mine[0]), float(theirs[0]), check)


def stan(data: Path) -> None:
    cmdstan.build()
    header("L-BFGS, against CmdStan", *AGAINST, "objective", "seeds that pass Stan")
    for name in ("web", "adult"):
        labels = data / name / "label.csv"
        for prior, strength in [("default", 1), ("flat", 0)]:
            cmdstan.prepare(labels, strength)
            theirs, reached = cmdstan.optimize()
            for hops, seeds in [(0, [0] * 5), (HOPS, range(10))]:
                options = [*DAWID_SKENE, "--prior", str(strength), "--hops", str(hops)]
                fits = [aggregate(labels, *options, "--seed", seed)[1] for seed in seeds]
                ours = median(fit["seconds"]["fit"] for fit in fits)
                objectives = [fit["objective"] for fit in fits]
                versus(
                    f"`{name}`, {prior} prior, {hops} hops",
                    ours,
                    theirs,
                    f"{objectives[0]:.2f} and {reached:.2f}",
                    f"{sum(value >= reached for value in objectives)} of 10" if hops else "",
                )

    header("Sampling, against CmdStan", *AGAINST, "check")
    raw = json.loads((data / "multinomial.json").read_text())
    labels = WORK / "multinomial.csv"
    table = pd.DataFrame({"item": raw["t_A"], "worker": raw["w_A"], "label": raw["ann"]})
    table.to_csv(labels, index=False)
    cmdstan.prepare(labels, strength=0)
    command = f"{cmdstan.PROGRAM} sample num_warmup=500 data file=stan.json init=start.json"
    chains = (f"{command} id={n} random seed=1 output file=chain-{n}.csv &" for n in (1, 2))
    sampled = run("sh", "-c", " ".join([*chains, "wait"]))
    draws = np.array([cmdstan.output(f"chain-{n}.csv").filter(regex="^(tau|pi)") for n in (1, 2)])
    their_size = np.median([cmdstan.effective_size(each) for each in draws.transpose(2, 0, 1)])
    gibbs = run(CROWDLABEL, "sample", labels, "--prior", "flat", "-o", "posterior.csv")
    posterior = pd.read_csv(WORK / "posterior.csv")
    gap = np.abs(posterior["mean"][:3] - draws[..., :3].mean((0, 1))).max()
    each = [gibbs.seconds / posterior["ess"].median(), sampled.seconds / their_size]
    versus(
        "an effective draw, `multinomial.json`", each[0], each[1], f"prevalence within {gap:.4f}"
    )


def sets(data: Path) -> None:
    header("Fitting a public set, against crowd-kit", *AGAINST, "accuracy")
    jobs = [("dog", "glad", "glad"), ("dog", "mace", "mace")]
    for name, model, peer in jobs + [(name, "auto", "dawid-skene") for name in SETS.split()]:
        labels, truth = data / name / "label.csv", data / name / "truth.csv"
        mine = aggregate(labels, "--model", model, repeats=3)[1]["seconds"]["fit"]
        my_accuracy = accuracy(truth)
        theirs = float(crowd_kit(peer, labels).output[0])
        title = f"`{name}`: {model}" + ("" if model == peer else " and Dawid-Skene")
        versus(title, mine, theirs, f"{my_accuracy} and {accuracy(truth)}")
    fixed = aggregate(
        data / "web" / "label.csv", "--model", "minimax", "--penalty", "0.25", repeats=3
    )
    row("`web`: minimax", seconds(fixed[1]["seconds"]["fit"]), "", "", "")


def reading(_: Path) -> None:
    header("Reading 10⁷ rows, against pandas", *AGAINST, "peak MB")
    labels = simulate(10**7)
    paths = {"grouped": labels, "grouped, long ids": renamed(labels), "shuffled": shuffled(labels)}
    for name, path in paths.items():
        # A model that cannot take four classes stops the command once it has indexed the file.
        command = f"! {CROWDLABEL} aggregate {path} --model belief-propagation"
        runs = [(run("sh", "-c", command), crowd_kit("read", path)) for _ in range(7)]
        mine = median(ours.seconds for ours, _ in runs)
        theirs = median(float(pandas.output[0]) for _, pandas in runs)
        versus(name, mine, theirs, " and ".join(f"{each.megabytes:.0f}" for each in runs[-1]))


def files(_: Path) -> None:
    header("File to file, 10⁷ labels, against crowd-kit", *AGAINST, "peak MB", "accuracy")
    labels = simulate(10**7)
    truth = labels.with_suffix(".truth")
    for name, path in [("grouped", labels), ("shuffled", shuffled(labels))]:
        theirs = crowd_kit("files", path)
        their_accuracy = accuracy(truth)
        for model in MODELS:
            mine = aggregate(path, "--model", model, repeats=3)[0]
            memory = f"{mine.megabytes:.0f} and {theirs.megabytes:.0f}"
            check = f"{accuracy(truth)} and {their_accuracy}"
            versus(f"`{model}`, {name}", mine.seconds, float(theirs.output[0]), memory, check)


def scaling(_: Path) -> None:
    def both_models(name: str, labels: Path, repeats: int) -> None:
        runs = [aggregate(labels, "--model", model, repeats=repeats) for model in MODELS]
        cells = [seconds(min(summary["seconds"]["read"] for _, summary in runs))]
        for measured, summary in runs:
            fit = summary["seconds"]["fit"]
            cells += [seconds(fit), seconds(fit / summary["passes"]), f"{measured.megabytes:.0f}"]
        row(name, *cells)

    header("Crowd", "reading", "`dawid-skene`", "a pass", "MB", "`auto`", "a pass", "MB")
    for power, name in zip((5, 6, 7, 8), ("10⁵", "10⁶", "10⁷", "10⁸"), strict=True):
        labels = simulate(10**power)
        both_models(f"{name} labels", labels, repeats=3)
        if power > 6:
            both_models(f"{name}, shuffled", shuffled(labels), repeats=1)
    for classes in (2, 10, 100):
        both_models(f"10⁶, {classes} classes", simulate(10**6, classes), 1 if classes > 10 else 3)
    both_models("10⁶, 10 workers", simulate(10**6, workers=10), repeats=3)
    both_models("10⁶, 50,000 uneven workers", simulate(10**6, workers=50000, skew=1), repeats=3)


def threads(_: Path) -> None:
    def fit(model: str, n_threads: int) -> float:
        summary = aggregate(simulate(10**7), "--model", model, "--threads", n_threads)[1]
        return float(summary["seconds"]["fit"])

    header("Fitting 10⁷ labels", "two threads", "one", "ratio")
    for model in MODELS:
        runs = [(fit(model, 2), fit(model, 1)) for _ in range(7)]
        two, one = map(median, zip(*runs, strict=True))
        row(f"`{model}`", seconds(two), seconds(one), f"{one / two:.2f}×")


if __name__ == "__main__":
    timings = (kernel, columns, stan, sets, reading, files, scaling, threads, audit, frames, marks)
    sections = {
        section.__name__: section for section in (studies, classifier, rankings, package, *timings)
    }
    if unknown := set(sys.argv[2:]) - set(sections):
        sys.exit(f"there is no section {', '.join(unknown)}; choose from {', '.join(sections)}")
    for chosen in sys.argv[2:] or sections:
        sections[chosen](Path(sys.argv[1]).resolve())
