"""Kinds of table, types of id, and bad input."""

import pickle

import crowdlabel
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
KINDS = {"pandas": lambda frame: frame, "polars": pl.from_pandas, "arrow": pa.Table.from_pandas}


def votes(**columns):
    usual = {"item": [30, 30, 30, 1, 1, 1], "worker": [1, 2, 3] * 2, "label": [*"aabbbb"]}
    return pd.DataFrame(usual | columns)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("yes", "no", "dtype"),
    [
        (1, 30, "int8"),
        ("007", "7 x", "str"),
        ("NA", 'say "a,b"', "str"),
        (True, False, "bool"),
        ("b", "a", "category"),
        (0.5, 2.0, "float64"),
    ],
)
def test_tables_and_values_keep_their_types(kind, yes, no, dtype):
    ids = pd.Series(["#x", "#x", "#x", "-y", "-y", "-y"] if dtype == "str" else votes().item)
    table = KINDS[kind](votes(item=ids, label=pd.Series([yes, yes, no, no, no, no], dtype=dtype)))
    fit = pickle.loads(pickle.dumps(crowdlabel.aggregate(table)))
    assert type(fit.items) is type(fit.workers) is type(table)
    given, items, workers = (nw.from_native(it) for it in (table, fit.items, fit.workers))
    assert items.select("item", "label").rows() == [(ids[0], yes), (ids[3], no)]
    assert [items["item"].dtype, items["label"].dtype, workers["worker"].dtype] == [
        given[name].dtype for name in ("item", "label", "worker")
    ]
    assert set(fit.classes) == {yes, no}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", [["a", "a", None, "b", None, "b"], [0, 0, np.nan, 1, np.nan, 1]])
def test_a_null_or_nan_is_no_label(kind, labels):
    items = nw.from_native(crowdlabel.aggregate(KINDS[kind](votes(label=labels))).items)
    assert items.select("label", "n_labels").rows() == [(labels[0], 2), (labels[3], 2)]


def test_other_names_and_layouts_give_the_same_fit(pets):
    expected = crowdlabel.aggregate(pets, model="majority").items.set_index("item").sort_index()
    renamed = pets.set_axis(["photo", "who", "said"], axis=1).assign(text="a,\n")
    for table, options in [
        (renamed, {"item": "photo", "worker": "who", "label": "said"}),
        (pets.pivot(index="item", columns="worker", values="label"), {}),
        (pets.sample(frac=1, random_state=0), {}),
    ]:
        items = crowdlabel.aggregate(table, model="majority", **options).items
        pd.testing.assert_frame_equal(items.set_index("item").sort_index(), expected)


@pytest.mark.parametrize("gap", [np.nan, -1])
def test_a_matrix_keeps_its_rows(gap):
    matrix = np.array([[1, 1, gap], [gap, gap, gap], [0, 0, 1], [gap, 0, 0]])
    fit = crowdlabel.aggregate(matrix, missing=gap, model="majority", gold={1: 1})
    assert fit.items["item"].tolist() == [0, 1, 2, 3]
    assert fit.items["label"].tolist() == [1, 1, 0, 0] and fit.items["label"].dtype == matrix.dtype
    assert fit.probabilities[2].tolist() == [2 / 3, 1 / 3]
    classifier = np.array([[0.1, 0.9], [0.02, 0.98], [0.9, 0.1], [0.8, 0.2]])
    assert (
        crowdlabel.aggregate(matrix, missing=gap, probabilities=classifier).items["label"][1] == 1
    )


def test_mixed_types_are_kept_unless_they_look_alike():
    mixed = crowdlabel.aggregate(votes(label=pd.Series([1, 1, "x", "x", "x", "x"], dtype=object)))
    assert mixed.items.label.tolist() == [1, "x"]
    with pytest.raises(crowdlabel.InputError, match="'item' has 1 in two types"):
        crowdlabel.aggregate(votes(item=pd.Series([1, 1, 1, "1", "1", "1"], dtype=object)))


@pytest.mark.parametrize(
    ("table", "options", "error", "message"),
    [
        (votes()[:0], {}, crowdlabel.InputError, "no rows"),
        (pd.DataFrame(), {}, crowdlabel.InputError, "no rows"),
        (pl.from_pandas(votes(label=[None] * 6)), {}, crowdlabel.InputError, "label"),
        (votes(item=[1, 1, None, 2, 2, 2]), {}, crowdlabel.InputError, "row 2.*item"),
        (votes().drop(columns="label"), {}, crowdlabel.InputError, "`label`"),
        (votes(), {"label": "said"}, crowdlabel.CrowdlabelError, "said"),
        (pd.concat([votes(), votes().label], axis=1), {}, crowdlabel.InputError, "twice"),
        (votes(), {"model": "majority", "restarts": 2}, crowdlabel.SettingError, "`restarts`"),
        (votes(), {"model": "pooled", "restarts": -1}, crowdlabel.SettingError, "`restarts`"),
        (votes(), {"modle": "pooled"}, TypeError, "modle"),
        (3, {}, crowdlabel.InputError, "not a table"),
        (np.zeros((0, 3)), {}, crowdlabel.InputError, "label"),
        ("absent.csv", {}, FileNotFoundError, "absent.csv"),
    ],
)
def test_bad_input_is_a_clear_exception(table, options, error, message):
    with pytest.raises(error, match=message) as caught:
        crowdlabel.aggregate(table, **options)
    assert "--" not in str(caught.value)


def test_a_wide_frame_keeps_its_index_or_counts_from_zero():
    wide = pd.DataFrame({"ann": [*"aabb"], "bo": [*"aabb"], "cy": [*"abba"]}, [10, 1, 2, 40])
    for table, ids in [(wide, [10, 1, 2, 40]), (pl.from_pandas(wide), [0, 1, 2, 3])]:
        assert list(crowdlabel.aggregate(table).items["item"]) == ids
    numbered = crowdlabel.aggregate(wide.set_axis([7, 8, 9], axis=1), format="wide")
    assert sorted(numbered.workers.worker) == [7, 8, 9]


def test_a_prediction_keeps_rows_without_labels():
    nullable = pd.DataFrame([[1, 1, None], [0, 0, 1]], dtype="Int64").to_numpy()
    fit = crowdlabel.aggregate(nullable)
    assert fit.classes == [0, 1]
    assert fit.predict(np.array([[-1, -1, -1], [1, 1, 1]]), missing=-1).probabilities.shape == (
        2,
        2,
    )


@pytest.mark.parametrize("kind", KINDS)
def test_an_ordered_categorical_gives_the_order(kind):
    order = ["lo", "mid", "hi"]
    table = KINDS[kind](votes(label=pd.Categorical(["hi", "lo"] * 3, order, ordered=True)))
    table = table.cast({"label": pl.Enum(order)}) if kind == "polars" else table
    assert pickle.loads(pickle.dumps(crowdlabel.read(table, ordinal=True))).classes == order


@pytest.mark.parametrize("kind", KINDS)
def test_ids_keep_their_type_beside_gaps_and_when_new(kind):
    table = KINDS[kind](votes(worker=[2**60 + 1, 2**60 + 2, 2**60 + 3] * 2))
    workers = nw.from_native(crowdlabel.sample(table, draws=10).estimates)["worker"]
    assert workers.drop_nulls().n_unique() == 3
    assert nw.from_native(crowdlabel.next(table, 1, items=[100]))["item"].to_list() == [100]


def test_a_wide_frame_keeps_its_index_whatever_its_ratings():
    ratings = [1, 2, 3, 4, 5]
    wide = pd.DataFrame({"rater1": ratings, "rater2": ratings, "rater3": ratings})
    fit = crowdlabel.aggregate(wide, format="wide")
    assert fit.items.item.tolist() == [0, 1, 2, 3, 4]
    for start in (10, 20):
        fit = fit.update(wide.head(2).set_axis([start, start + 1]), format="wide")
    assert fit.items.item.tolist() == [0, 1, 2, 3, 4, 10, 11, 20, 21]
    assert fit.update(wide, format="wide").items.n_labels.tolist() == [3] * 14


def test_columns_that_are_named_by_numbers():
    frame = pd.DataFrame([(0, 0, 2), (0, 1, 2), (0, 2, 1), (1, 0, 1), (1, 1, 1), (1, 2, 1)])
    table = crowdlabel.read(frame, item=0, worker=1, label=2).table
    assert table.to_numpy().tolist() == frame.to_numpy().tolist()
    with pytest.raises(crowdlabel.SettingError, match="separator"):
        crowdlabel.read(frame, separator=";")


def test_a_fit_remembers_what_is_missing_and_shows_its_matrices():
    rows = [("a", "ann", 0), ("a", "bo", -1), ("b", "ann", 1), ("b", "bo", 1), ("c", "bo", 0)]
    frame = pd.DataFrame(rows, columns=["item", "worker", "label"])
    fit = crowdlabel.aggregate(frame, missing=-1, model="homogeneous")
    assert fit.predict(frame).items.n_labels.tolist() == [1, 2, 1]
    assert fit.confusion.shape == (2, 2, 2)
    assert np.allclose(fit.confusion.sum(2), 1)


def test_patterns_stay_counts_for_agreement():
    patterns = pd.DataFrame({"ann": list("xxy"), "bo": list("xyy"), "n": [6e8, 1e8, 3e8]})
    found = crowdlabel.agreement(patterns)
    assert (found["n_items"], found["pairwise"]) == (10**9, pytest.approx(0.9))
