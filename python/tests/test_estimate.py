from pathlib import Path

import crowdlabel
import pandas as pd
import polars as pl
import pytest

DATA = Path(__file__).parents[2] / "examples" / "data"
LABELS = pd.read_csv(DATA / "systems.csv")
TRUTH = pd.read_csv(DATA / "systems-truth.csv")


def test_a_draw_by_system_goes_back_in():
    sample = crowdlabel.audit(LABELS, draw=200, by="system")
    assert sample.system.value_counts().tolist() == [50] * 4
    checked = sample.drop(columns="truth").merge(TRUTH)
    rates = crowdlabel.estimate(LABELS, checked=checked, by="system", positive="pass")
    truth = LABELS.merge(TRUTH).groupby("system").truth.agg(lambda it: (it == "pass").mean())
    assert rates.system.tolist() == truth.index.tolist()
    assert ((rates.lower <= truth.values) & (truth.values <= rates.upper)).all()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_groups_and_classes_keep_their_types(frame):
    columns = {
        "item": LABELS.item.tolist(),
        "worker": LABELS.worker.tolist(),
        "label": [5 if it == "pass" else 1 for it in LABELS.label],
        "size": [len(it) for it in LABELS.system],
    }
    checked = {item: 5 if it == "pass" else 1 for item, it in TRUTH.values[:120]}
    named = {"item": "item", "worker": "worker", "label": "label"}
    shares = crowdlabel.estimate(frame(columns), checked=checked, by="size", **named)
    assert [*zip(shares["size"], shares["class"], strict=True)] == [(4, 1), (4, 5), (5, 1), (5, 5)]
    means = crowdlabel.estimate(frame(columns), checked=checked, by="size", mean=True, against=4)
    assert (list(means["size"]), list(means["class"])) == ([5], ["mean"])


def test_without_checks_there_is_a_warning_and_no_interval():
    with pytest.warns(crowdlabel.CrowdlabelWarning, match="only the judges' view"):
        rates = crowdlabel.estimate(LABELS, by="system")
    assert rates.lower.isna().all()


def test_judges_by_price_against_people_and_by_batch():
    costs = {"big": 1, "mid": 0.1, "tiny": 0.01}
    found = crowdlabel.audit(LABELS, checked=TRUTH[:200], subset=True, cost=costs)
    assert found[found.measure == "panel"].iloc[0][["name", "cost"]].tolist() == ["tiny", 0.01]

    both = pd.concat([LABELS.iloc[:, :3], pd.read_csv(DATA / "systems-references.csv")])
    tested = crowdlabel.workers(both, reference=["r1", "r2", "r3"])
    assert tested.worker.tolist() == ["big", "mid", "tiny"]
    assert not tested.can_replace.iloc[-1]

    weeks = crowdlabel.workers(LABELS.assign(week=LABELS.index // 900), by="week")
    assert weeks.week.tolist() == [0, 1] * 3
