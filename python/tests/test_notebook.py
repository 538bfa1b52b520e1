"""What a notebook shows."""

import pickle
from importlib.metadata import version
from xml.etree import ElementTree

import crowdlabel
import numpy as np
import pandas as pd
from conftest import EXAMPLES


def test_the_version_is_the_packages():
    assert crowdlabel.__version__ == version("crowdlabel")


def test_a_cut_table_says_so(pets):
    assert "first 8 of 300 rows" in crowdlabel.aggregate(pets)._repr_html_()
    assert "first" not in crowdlabel.rank(EXAMPLES / "battles.csv")._repr_html_()


def test_confusion_matrices_have_their_names():
    rows = [(item, worker, item % 2) for item in range(40) for worker in (7, 8)]
    rows += [(item, 9, 1) for item in range(40)]
    labels = pd.DataFrame(rows, columns=["item", "worker", "label"])
    confusion = pickle.loads(pickle.dumps(crowdlabel.aggregate(labels).confusion))
    assert (confusion.workers, confusion.classes, confusion.labels) == ([7, 8, 9], [0, 1], [0, 1])
    cells = confusion.table.set_index(["worker", "truth", "label"]).prob
    assert cells[9, 0, 1] == confusion[2, 0, 1] > 0.8 > cells[7, 0, 1]
    assert type(confusion[0]) is type(2 * confusion) is np.ndarray
    assert "<th>truth</th>" in confusion._repr_html_() and "workers: " in repr(confusion)
    assert crowdlabel.predict(confusion.table, labels).items.label.tolist() == [0, 1] * 20


def test_an_audit_says_each_claim_in_words(pets):
    audit = crowdlabel.audit(pets, checked=pd.read_csv(EXAMPLES / "pets-truth.csv")[:20])
    statements = dict(zip(audit.measure, audit.statement, strict=True))
    assert "of the 280 unchecked items" in statements["accuracy"]
    assert "With 20 checked items, no part" in statements["threshold_confidence"]


def test_a_posterior_is_pickled_whole(pets, tmp_path):
    posterior = crowdlabel.sample(pets, draws=20, warmup=20)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(posterior))))
    assert copy.estimates.equals(posterior.estimates) and copy.fit.items.equals(posterior.fit.items)
    assert np.array_equal(copy.draws["pi"], posterior.draws["pi"])
    for name, own in {"a": copy, "b": posterior}.items():
        own.save_draws(tmp_path / name, chain=3)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_pictures_show_alone(tmp_path):
    picture = crowdlabel.report(crowdlabel.rank(EXAMPLES / "battles.csv")).pictures["leaderboard"]
    picture.save(tmp_path / "a.svg")
    assert "ash" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    assert picture._repr_svg_() == picture.svg
    rates = crowdlabel.report(EXAMPLES / "systems.csv", by="system", positive="pass")
    assert "wordy" in rates.pictures["rates"].svg


def test_a_reviewed_table_goes_back_in(pets):
    fit = crowdlabel.aggregate(pets)
    sheet = fit.review(limit=5)
    sheet["truth"] = ["bird", "bird", None, None, None]
    items = fit.update(gold=sheet).items.set_index("item").loc[sheet.item]
    assert (items.confidence == 1).tolist() == [True, True, False, False, False]
