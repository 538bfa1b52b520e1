"""The comparisons, each printed as a Markdown table. run.py calls this."""

import bisect
import json
import sys
from pathlib import Path
from typing import Any

import cmdstan
import numpy as np
import pandas as pd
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
from run import HERE, WORK

SETS = "bluebird web dog rte CF MS ZenCrowd_in product trec adult llmjudge"
DAWID_SKENE = ["--model", "dawid-skene"]
FLAT = [*DAWID_SKENE, "--prior", "flat"]
AGAINST = ["crowdlabel", "peer", "ratio"]


def shuffled(labels: Path) -> Path:
    path = labels.with_suffix(".shuffled.csv")
    if not path.exists():
        pd.read_csv(labels).sample(frac=1, random_state=1).to_csv(path, index=False)
    return path


def as_integers(labels: Path) -> Path:
    table = pd.read_csv(labels)
    numbers = [table[name].str[1:].astype(int) - 1 for name in ("item", "worker")]
    np.array([*numbers, table["label"]], "<u4").tofile(WORK / "columns.bin")
    return WORK / "columns.bin"


def columns(_: Path) -> None:
    def ours(path: Path) -> list[str]:
        return run("cargo", "bench", "-q", "--bench", "columns", path).output

    header("50 iterations of Dawid-Skene, from integer columns", *AGAINST, "check")
    labels = simulate(10**6)
    for name, path in [("grouped", labels), ("shuffled", shuffled(labels))]:
        mine, theirs = ours(as_integers(path)), crowd_kit("columns", WORK / "columns.bin").output
        check = f"{mine[1]} and {theirs[1]} iterations"
        versus(f"crowd-kit, 10⁶ labels, {name}", float(mine[0]), float(theirs[0]), check)
    # symplex holds a cell for every item and worker, some 15 GB at 10⁶ labels.
    mine = ours(as_integers(simulate(10**5)))
    manifest = HERE / "symplex" / "Cargo.toml"
    build: list[str | Path] = ["--manifest-path", manifest, "--target-dir", WORK / "symplex"]
    theirs = run("cargo", "run", "-q", "--release", *build, WORK / "columns.bin").output
    check = f"log L {float(mine[2]):.1f} and {float(theirs[2]):.1f}"
    versus("symplex, 10⁵ labels", float(mine[0]), float(theirs[0]), check)


def stan(data: Path) -> None:
    cmdstan.build()
    header("CmdStan", *AGAINST, "check")
    for name in ("web", "adult"):
        labels = data / name / "label.csv"
        cmdstan.prepare(labels)
        theirs = cmdstan.execute("optimize")
        target = cmdstan.output("stan.csv")["lp__"].iloc[-1]

        def fit(limit: int, labels: Path = labels) -> dict[str, Any]:
            return aggregate(labels, *FLAT, "--max-iterations", limit)[1]

        limit = 1 + bisect.bisect(range(1, 2000), target, key=lambda n: fit(n)["log_likelihood"])
        mine = aggregate(labels, *FLAT, "--max-iterations", limit, repeats=3)[1]
        check = f"log L {mine['log_likelihood']:.1f} and {target:.1f}"
        versus(f"L-BFGS on `{name}`", mine["seconds"]["fit"], theirs.seconds, check)

    raw = json.loads((data / "multinomial.json").read_text())
    labels = WORK / "multinomial.csv"
    table = pd.DataFrame({"item": raw["t_A"], "worker": raw["w_A"], "label": raw["ann"]})
    table.to_csv(labels, index=False)
    cmdstan.prepare(labels)
    command = f"{cmdstan.PROGRAM} sample num_warmup=500 data file=stan.json init=start.json"
    chains = (f"{command} id={n} random seed=1 output file=chain-{n}.csv &" for n in (1, 2))
    theirs = run("sh", "-c", " ".join([*chains, "wait"]))
    draws = np.array([cmdstan.output(f"chain-{n}.csv").filter(regex="^(tau|pi)") for n in (1, 2)])
    their_size = np.median([cmdstan.effective_size(each) for each in draws.transpose(2, 0, 1)])
    ours = run(CROWDLABEL, "sample", labels, "--prior", "flat", "-o", "posterior.csv")
    posterior = pd.read_csv(WORK / "posterior.csv")
    gap = np.abs(posterior["mean"][:3] - draws[..., :3].mean((0, 1))).max()
    each = [ours.seconds / posterior["ess"].median(), theirs.seconds / their_size]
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


def files(_: Path) -> None:
    header("10⁷ labels, against pandas and crowd-kit", *AGAINST, "peak MB", "accuracy")
    labels = simulate(10**7)
    truth = labels.with_suffix(".truth")
    for name, path in [("grouped", labels), ("shuffled", shuffled(labels))]:
        # An impossible model stops the command as soon as it has read and indexed the file.
        reading = run("sh", "-c", f"! {CROWDLABEL} aggregate {path} --model belief-propagation")
        pandas = crowd_kit("read", path)
        memory = f"{reading.megabytes:.0f} and {pandas.megabytes:.0f}"
        versus(f"reading, {name}", reading.seconds, float(pandas.output[0]), memory, "")
        theirs = crowd_kit("files", path)
        their_accuracy = accuracy(truth)
        for model in ("dawid-skene", "auto"):
            mine = aggregate(path, "--model", model)[0]
            memory = f"{mine.megabytes:.0f} and {theirs.megabytes:.0f}"
            check = f"{accuracy(truth)} and {their_accuracy}"
            title = f"file to file, {model}, {name}"
            versus(title, mine.seconds, float(theirs.output[0]), memory, check)


def scaling(_: Path) -> None:
    header("Labels, classes, workers", "model", "read", "fit", "a pass", "passes", "peak MB")
    standard = [(10**power, 4, 1000, 0) for power in (5, 6, 7, 8)]
    others = [(10**6, k, 1000, 0) for k in (2, 10, 100)] + [(10**6, 4, 10, 0), (10**6, 4, 50000, 1)]
    for n_labels, classes, workers, skew in standard + others:
        labels = simulate(n_labels, classes, workers, skew)
        for model in ("dawid-skene", "auto"):
            measured, summary = aggregate(
                labels, "--model", model, repeats=3 if n_labels < 10**7 else 1
            )
            read, fit, passes = (
                summary["seconds"]["read"],
                summary["seconds"]["fit"],
                summary["passes"],
            )
            name = f"{n_labels:,}; {classes}; {workers:,}{', uneven' if skew else ''}"
            times = [seconds(value) for value in (read, fit, fit / passes)]
            row(name, model, *times, str(passes), f"{measured.megabytes:.0f}")

    header("Fitting 10⁷ labels", "two threads", "one", "ratio")
    for model in ("dawid-skene", "auto"):
        runs = [
            aggregate(simulate(10**7), "--model", model, "--threads", n, repeats=3) for n in (2, 1)
        ]
        versus(model, runs[0][1]["seconds"]["fit"], runs[1][1]["seconds"]["fit"])


if __name__ == "__main__":
    sections = {section.__name__: section for section in (columns, stan, sets, files, scaling)}
    for chosen in sys.argv[2:] or sections:
        sections[chosen](Path(sys.argv[1]).resolve())
