"""The table of cases that Rust runs too, and that every option is here."""

import inspect
import json
import logging
import re
import shutil
import subprocess
import warnings

import crowdlabel
import pandas as pd
import pytest
from conftest import BINARY, EXAMPLES, ROOT
from crowdlabel import _options, _tasks

CASES = ROOT / "tests" / "data" / "tasks"
ERRORS = {
    "Setting": crowdlabel.SettingError,
    "Input": crowdlabel.InputError,
    "Io": crowdlabel.FileError,
}


def call(verb, options):
    """The labels, or else the fit, come first."""
    options = dict(options)
    if verb in ("predict", "evaluate", "simulate"):
        labels = [options.pop(name) for name in ("fit", "files", "result") if name in options]
    else:
        labels = [crowdlabel.load(options.pop("fit")) if "fit" in options else None]
        labels = [options.pop("files", labels[0])]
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
        heard += map(with_flags, caplog.messages)
        # A fit in memory is not announced again, as one from a file is.
        assert set(heard) <= set(said), case
        assert "fit" in options or len(heard) == len(said), case
        assert case.get("warning", "") in " ".join(str(it.message) for it in caught), case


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
