"""Spans, boxes and transcripts."""

import json
import pickle

import crowdlabel
import pandas as pd
import polars as pl
import pytest
from conftest import EXAMPLES, assert_same
from crowdlabel.crowdkit import MajorityVote, Wawa

FILES = {"spans": "names.csv", "boxes": "animals.csv", "transcripts": "calls.csv"}


@pytest.mark.parametrize("kind", FILES)
def test_a_frame_gives_the_command_lines_result(kind, command, tmp_path):
    path = EXAMPLES / FILES[kind]
    fit = crowdlabel.aggregate(pd.read_csv(path), answers=kind)
    assert isinstance(fit, crowdlabel.MarkFit)
    assert_same(fit.items, command("aggregate", path, "--answers", kind))
    command("workers", path, "--answers", kind, "--output", tmp_path / "workers.csv")
    assert_same(fit.workers, (tmp_path / "workers.csv").read_text())
    assert pickle.loads(pickle.dumps(fit)).items.equals(fit.items)
    assert len(crowdlabel.aggregate(pl.read_csv(path), answers=kind).items) == len(fit.items)


@pytest.mark.parametrize("library", [pd, pl])
def test_cells_may_list_the_spans(library):
    spans = [[{"start": 0, "end": 3, "label": "PER"}], [{"start": 0, "end": 3, "label": "PER"}], []]
    answers = {"item": [7, 7, 8], "worker": ["ann", "bo", "ann"], "spans": spans}
    items = crowdlabel.aggregate(library.DataFrame(answers), answers="spans").items
    assert [items[name][0] for name in ("item", "start", "end", "label")] == [7, 0, 3, "PER"]
    assert len(items) == 2 and pd.isna(items["label"][1])


def test_updates_gold_and_scores():
    calls = pd.DataFrame({"item": [1, 1], "worker": ["a", "b"], "text": ["one two", "one too"]})
    more = pd.DataFrame({"item": [1], "worker": ["c"], "text": ["one two"]})
    fit = crowdlabel.aggregate(calls, answers="transcripts").update(more)
    assert fit.items["text"].tolist() == ["one two"]
    assert crowdlabel.evaluate(fit, {1: "one two three four"})["word_error_rate"] == 0.5
    assert crowdlabel.agreement(fit)["pairwise_word_error_rate"] == pytest.approx(1 / 3)
    assert fit.update(gold={1: "won too"}).items["text"].tolist() == ["won too"]
    with pytest.raises(crowdlabel.CrowdlabelError, match="transcripts"):
        crowdlabel.plan(fit)


def test_boxes_are_written_as_coco(tmp_path):
    path = tmp_path / "boxes.json"
    fit = crowdlabel.aggregate(EXAMPLES / "animals.csv", answers="boxes", to="coco", output=path)
    assert len(json.loads(path.read_text())["annotations"]) == fit.items["label"].count()


def test_a_bad_span_names_its_row():
    frame = pd.DataFrame({"item": "a", "worker": "w", "start": [0, 5], "end": [2, 3], "label": "X"})
    with pytest.raises(crowdlabel.InputError, match=r"row 1.*before its start"):
        crowdlabel.aggregate(frame, answers="spans")


def test_the_adapters_ties_follow_the_version_of_pandas():
    """As crowd-kit 1.4.2 gives under pandas 2.2 and 3.1."""
    tie = pd.DataFrame({"task": [1, 1], "worker": ["a", "b"], "label": ["yes", "no"]})
    winner = "no" if pd.__version__.startswith("2.") else "yes"
    assert MajorityVote().fit_predict(tie).tolist() == [winner]
    assert Wawa().fit_predict(tie).tolist() == [winner]
