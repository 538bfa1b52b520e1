"""Transcripts beside crowd-kit's ROVER, and spans beside skweak's hidden Markov model."""

import contextlib
import io
import subprocess
import time
from pathlib import Path

import pandas as pd
import skweak
import spacy
from crowdkit.aggregation import ROVER
from measure import CROWDLABEL, header, versus
from run import WORK
from spacy.tokens import Doc, Span


def ours(folder: Path, kind: str) -> float:
    """The seconds from file to file."""
    command = (CROWDLABEL, "aggregate", folder / "label.csv", "--answers", kind, "-o", "result.csv")
    began = time.perf_counter()
    for _ in range(5):
        subprocess.run([*map(str, command), "-q"], check=True, cwd=WORK, capture_output=True)
    return (time.perf_counter() - began) / 5


def by_rover(folder: Path) -> float:
    began = time.perf_counter()
    texts = pd.read_csv(folder / "label.csv", keep_default_na=False)
    texts["text"] = texts["text"].str.lower().str.replace(r"[^\w'\s]", "", regex=True)
    found = ROVER(str.split, " ".join).fit_predict(texts.rename(columns={"item": "task"}))
    found.to_csv(WORK / "result.csv")
    return time.perf_counter() - began


def by_skweak(folder: Path) -> float:
    """Its time leaves out reading, and building spaCy's documents."""
    rows = pd.read_csv(folder / "label.csv").dropna()
    vocabulary = spacy.blank("en").vocab
    lengths = pd.read_csv(folder / "items.csv", index_col="item")["length"]
    documents = {item: Doc(vocabulary, ["word"] * length) for item, length in lengths.items()}
    for (item, worker), spans in rows.groupby(["item", "worker"]):
        document = documents[item]
        document.spans[f"worker{worker}"] = [
            Span(document, int(start), int(end), label=str(label))
            for start, end, label in spans[["start", "end", "label"]].itertuples(index=False)
        ]
    began = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        model = skweak.generative.HMM("result", sorted(map(str, rows["label"].unique())))
        model.fit(list(documents.values()))
        list(model.pipe(documents.values()))
    return time.perf_counter() - began


def marks(data: Path) -> None:
    header("Against", "crowdlabel", "peer", "ratio")
    for name in ("crowdspeech_clean", "earnings21"):
        versus(f"ROVER, `{name}`", ours(data / name, "transcripts"), by_rover(data / name))
    for name in ("conll_val", "wikigold"):
        versus(f"skweak, `{name}`", ours(data / name, "spans"), by_skweak(data / name))
