"""Signals, threads, forks, warnings, notebooks and the manual."""

import multiprocessing
import os
import re
import shutil
import signal
import threading
from pathlib import Path

import crowdlabel
import pandas as pd
import pytest
from conftest import EXAMPLES, PETS, ROOT

ENDLESS = {"warmup": 10**9, "draws": 10}


def test_ctrl_c_from_another_thread_cancels():
    # The thread can only run if the GIL is released.
    has_begun = threading.Event()
    threading.Thread(
        target=lambda: has_begun.wait() and os.kill(os.getpid(), signal.SIGINT)
    ).start()
    with pytest.raises(KeyboardInterrupt):
        crowdlabel.sample(crowdlabel.read(PETS), progress=lambda *_: has_begun.set(), **ENDLESS)


def test_an_exception_in_progress_ends_the_work():
    def fail(stage, done, total):
        raise LookupError(stage)

    with pytest.raises(LookupError, match="sampling"):
        crowdlabel.sample(crowdlabel.read(PETS), progress=fail, **ENDLESS)


def first_means():
    return crowdlabel.sample(PETS, draws=200).estimates["mean"].tolist()


@pytest.mark.filterwarnings("ignore")
def test_a_fork_after_a_fit_works():
    expected = first_means()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(first_means).get(timeout=120) == expected


def test_a_warning_points_at_the_caller(pets):
    with pytest.warns(crowdlabel.CrowdlabelWarning, match="`repeats`") as caught:
        crowdlabel.aggregate(pd.concat([pets, pets[:3]]))
    assert caught[0].filename == __file__


def test_a_notebook_shows_names_as_text(pets):
    fit = crowdlabel.aggregate(pets.replace("cat", "<b>cat"))
    for shown in (fit._repr_html_(), crowdlabel.report(fit)._repr_html_()):
        assert "cat" in shown and "<b>" not in shown


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
@pytest.mark.parametrize("of_release", [False, pytest.param(True, marks=pytest.mark.public)])
def test_the_manual_runs(of_release, monkeypatch, tmp_path):
    root = Path(os.environ["CROWDLABEL_RELEASE"]) if of_release else ROOT
    for folder in (tmp_path, tmp_path / "examples" / "data"):
        shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    pages = [root / "README.md", *(root / "docs").rglob("*.md")]
    examples = [re.findall(r"```python\n(.*?)```", it.read_text(), re.DOTALL) for it in pages]
    assert sum(map(bool, examples)) >= 2
    for blocks in examples:
        exec("\n".join(blocks), {})
