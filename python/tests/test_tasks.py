"""The table of cases that Rust runs too, and that every option is here."""

import inspect
import json
import logging
import pickle
import re
import shutil
import subprocess
import warnings

import crowdlabel
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import BINARY, EXAMPLES, PETS, ROOT, assert_same
from crowdlabel import _options, _tasks

CASES = ROOT / "tests" / "data" / "tasks"
ERRORS = {
    "Setting": crowdlabel.SettingError,
    "Input": crowdlabel.InputError,
    "Io": crowdlabel.FileError,
}


def call(verb, options):
    """The labels come first, after any fit that is to predict."""
    options = dict(options)
    if verb in ("predict", "evaluate", "simulate"):
        labels = [options.pop(name) for name in ("fit", "files", "result") if name in options]
    else:
        labels = [options.pop("files", None)]
    return getattr(crowdlabel, verb)(*labels, **options)


def command_line(verb, options):
    first = {"predict": "fit", "evaluate": "result"}.get(verb)
    line = [BINARY, verb, *([options[first]] if first else []), *options.get("files", [])]
    for name, value in options.items():
        if name not in (first, "files"):
            values = value if isinstance(value, list) else [value]
            line.append("--" + name.replace("_", "-"))
            line += [] if value is True else [",".join(map(str, values))]
    return line


def with_flags(message):
    return re.sub(r"`(\w+)`", lambda name: "--" + name[1].replace("_", "-"), str(message))


def test_every_case_has_the_command_lines_outcome(caplog, monkeypatch, tmp_path):
    for folder in (EXAMPLES, CASES, ROOT / "tests" / "data" / "cases"):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "crowdlabel")
    for case in map(json.loads, (CASES / "cases.jsonl").read_text().splitlines()):
        verb, options = case["verb"], case["options"]
        ours, theirs = (f"{it}.{'html' if verb == 'report' else 'csv'}" for it in "ab")
        line = command_line(verb, {**options, "output": theirs})
        said = subprocess.run(line, capture_output=True, text=True).stderr.splitlines()
        caplog.clear()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            if "error" in case:
                with pytest.raises(ERRORS[case["error"]]) as error:
                    call(verb, {**options, "output": ours})
                assert f"error: {with_flags(error.value)}" == said[-1], case
                continue
            call(verb, {**options, "output": ours})
        assert (tmp_path / ours).read_text() == (tmp_path / theirs).read_text(), case
        heard = [f"warning: {with_flags(it.message)}" for it in caught]
        assert heard == [line for line in said if line.startswith("warning: ")], case
        notes = [line for line in said if not line.startswith("warning: ")]
        assert [*map(with_flags, caplog.messages)] == notes, case
        assert case.get("warning", "") in " ".join(str(it.message) for it in caught), case


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
def test_every_case_gives_the_same_table_from_frames_and_fits_in_memory(monkeypatch, tmp_path):
    for folder in (EXAMPLES, CASES):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for case in map(json.loads, (CASES / "cases.jsonl").read_text().splitlines()):
        verb, options = case["verb"], {**case["options"], "output": "file.csv", "raw": True}
        if "error" in case or verb in ("relabel", "report", "simulate", "evaluate"):
            continue
        call(verb, options)
        held = {**options, "output": None, "save": None}
        for name in options.keys() & {"files", "gold", "checked", "item_data"}:
            paths = options[name] if name == "files" else [options[name]]
            frames = [pd.read_csv(path, keep_default_na=False) for path in paths]
            held[name] = pd.concat(frames, ignore_index=True)
        for name in options.keys() & {"fit", "update"}:
            held["files" if name == "fit" and verb != "predict" else name] = crowdlabel.load(
                held.pop(name)
            )
        found = call(verb, held)
        if not isinstance(found, dict):
            table = getattr(found, "estimates", found)
            table = table if isinstance(table, pd.DataFrame) else table.items
            assert_same(table, (tmp_path / "file.csv").read_text())


@pytest.mark.parametrize("verb", sorted(_tasks.OPTIONS))
def test_a_function_names_every_option_of_its_task(verb):
    parameters = inspect.signature(getattr(crowdlabel, verb)).parameters
    named = {*getattr(_options, verb.title()).__annotations__, *parameters}
    if verb == "aggregate":
        named |= {*_options.Kinds.__annotations__}
    if verb == "sample":
        named = named - {"align", "check"} | {"no_align", "no_check"}
    # The first argument is the files or the fit.
    ours = {"labels", "options", "progress", "threads", "files", "fit"}
    ours |= {"comparisons"} if verb == "rank" else set()
    assert named - ours == _tasks.OPTIONS[verb].keys() - ours


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
def test_an_items_own_columns_keep_their_types():
    labels = pd.read_csv(CASES / "parts.csv")
    costs = pd.DataFrame({"system": [*"aab"], "prompt": [1, 2, 1], "cost": [0.5, 2.0, 3.0]})
    fit = crowdlabel.aggregate(labels, item=["system", "prompt"], item_data=costs, keep="cost")
    assert fit.items[["system", "prompt", "cost"]].to_numpy().tolist() == costs.to_numpy().tolist()
    known = fit.update(gold=pd.read_csv(CASES / "parts-truth.csv"))
    assert known.items[["label", "prompt"]].to_numpy().tolist()[0] == ["fail", 1]


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
def test_every_kind_of_fit_grows():
    for name, fit in [
        ("battles.csv", crowdlabel.rank),
        ("tags.csv", lambda it: crowdlabel.aggregate(it, multi_label=True)),
    ]:
        table = pd.read_csv(EXAMPLES / name, keep_default_na=False)
        pd.testing.assert_frame_equal(fit(table[:200]).update(table[200:]).items, fit(table).items)


def test_a_simulation_comes_with_its_truth():
    labels, truth = crowdlabel.simulate(items=30, labels_per_item=2, accuracy=1)
    both = labels.merge(truth)
    assert len(both) == 60 and (both.label == both.truth).all()


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
@pytest.mark.parametrize("index", [[0, 1, 2], [2, 1, 3], [100, 300, 200]])
@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_item_data_and_gold_go_by_a_wide_frames_index(index, kind):
    wide = pd.DataFrame({"ann": [*"xyx"], "bo": [*"xyx"]}, index)
    about = kind({"item": index[::-1], "size": [30, 20, 10]})
    fit = crowdlabel.aggregate(wide, item_data=about, keep="size", gold={index[2]: "y"})
    rows = [[index[0], "x", 10], [index[1], "y", 20], [index[2], "y", 30]]
    assert fit.items[["item", "label", "size"]].to_numpy().tolist() == rows


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
def test_a_matrix_takes_item_data_beside_a_classifier_but_guesses_no_column_of_items():
    options = {"keep": "stars", "probabilities": np.array([[0.9, 0.1], [0.1, 0.9]])}
    matrix, about = np.array([[0, 0], [1, 1]]), pd.DataFrame({"stars": [1, 0]})
    fit = crowdlabel.aggregate(matrix, item_data=about.rename_axis("item"), **options)
    assert fit.items["stars"].tolist() == [1, 0]
    with pytest.raises(crowdlabel.InputError, match="call that column item"):
        crowdlabel.aggregate(matrix, item_data=about, **options)


def test_new_items_may_have_any_name_that_fits_the_others():
    assert set(crowdlabel.next(PETS, 2, items=["worker", "item"]).item) == {"worker", "item"}
    parts = {"labels": CASES / "parts.csv", "budget": 1, "item": "system,prompt"}
    bought = crowdlabel.next(items=pd.DataFrame({"system": ["c"], "prompt": [1]}), **parts)
    assert bought[["item", "system", "prompt"]].to_numpy().tolist() == [["c | 1", "c", "1"]]
    with pytest.raises(crowdlabel.InputError, match="name an item together"):
        crowdlabel.next(items=[("c", 1)], **parts)


def test_saving_inside_the_turn_is_an_error_and_no_wait(tmp_path):
    with crowdlabel.locked(tmp_path / "a.fit"), pytest.raises(crowdlabel.SettingError):
        crowdlabel.aggregate(PETS, save=tmp_path / "a.fit")
    crowdlabel.aggregate(PETS, save=tmp_path / "a.fit")


def test_the_pickles_of_the_second_release_open():
    with (ROOT / "tests/data/format-2-kinds/objects.pickle").open("rb") as file:
        labels, fit, sets, ranking = pickle.load(file)
    assert labels.classes == fit.items["label"].tolist() == [0, 1]
    assert sets.items["labels"].tolist() == ["x|y"]
    assert ranking.items["item"].tolist() == ["tea", "coffee"]
