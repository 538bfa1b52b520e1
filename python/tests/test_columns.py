"""Arrow's producers, columns of every type, and indexes of several levels."""

import datetime as dt
import pickle
import subprocess
import sys
from decimal import Decimal

import crowdlabel
import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
KINDS = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
VOTES = {"item": [30, 30, 30, 1, 1, 1], "worker": [*"uvwuvw"], "label": [*"aabbbb"]}
WINNERS = [(30, "a"), (1, "b")]
NOON = dt.datetime(2020, 1, 2, 12)
PAIRS = {
    "datetime": (NOON, NOON.replace(microsecond=5000)),
    "zoned": (NOON.replace(tzinfo=dt.timezone.utc), NOON.replace(day=3, tzinfo=dt.timezone.utc)),
    "date": (dt.date(2020, 1, 2), dt.date(2020, 1, 3)),
    "time": (dt.time(1, 2), dt.time(1, 2, 3, 4)),
    "decimal": (Decimal("1.50"), Decimal("2.25")),
    "binary": (b"\xff\x00", b"x"),
    "float": (1e-7, 1e22),
}
OTHERS = {
    "duration": (dt.timedelta(1), dt.timedelta(2)),
    "struct": ({"a": 1, "b": [NOON]}, {"a": 2, "b": []}),
    "list": ([[1], [2]], []),
    "null": (None, None),
}


def winners(table, *columns, **options):
    fit = pickle.loads(pickle.dumps(crowdlabel.aggregate(table, model="majority", **options)))
    return nw.from_native(fit.items).select(*columns or ["item"], "label").rows()


class Stream:
    def __init__(self, table):
        self.__arrow_c_stream__ = table.__arrow_c_stream__


@pytest.mark.parametrize(
    "make",
    [
        pa.record_batch,
        lambda votes: pa.table(votes).to_reader(max_chunksize=4),
        lambda votes: pa.concat_tables(
            [pa.table(votes).slice(*rows) for rows in [(0, 2), (2, 0), (2, 4)]]
        ),
        lambda votes: pa.table(votes | {"label": pa.array(votes["label"], pa.string_view())}),
        lambda votes: Stream(pl.DataFrame(votes)),
        lambda votes: pl.LazyFrame(votes),
        lambda votes: pl.DataFrame(votes).cast({"item": pl.Int128}),
        lambda votes: pytest.importorskip("duckdb").from_arrow(pa.table(votes)),
        lambda votes: (
            pytest.importorskip("duckdb").connect().register("t", pa.table(votes)).execute("from t")
        ),
    ],
)
def test_whatever_speaks_arrow_is_a_table(make):
    assert winners(make(VOTES)) == WINNERS


def test_an_array_is_no_table():
    with pytest.raises(crowdlabel.InputError, match="not a table"):
        crowdlabel.aggregate(pa.array([1, 2]))


@pytest.mark.parametrize("absent", ["pyarrow", "pyarrow polars", "pyarrow polars pandas"])
def test_pyarrow_is_not_needed(absent):
    script = f"""
import sys
sys.modules["pyarrow"] = None
import polars, pandas, crowdlabel
votes = {VOTES}
class Stream:
    __arrow_c_stream__ = polars.DataFrame(votes).__arrow_c_stream__
frame = pandas.DataFrame(votes).assign(time=pandas.Timestamp(0))
for table in (frame, Stream()):
    items = crowdlabel.aggregate(table, model="majority").items
    assert [*zip(items["item"], items["label"])] == {WINNERS}
    sys.modules.update(dict.fromkeys({absent.split()}))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", PAIRS | OTHERS)
def test_an_unused_column_changes_nothing(kind, name):
    assert winners(KINDS[kind](VOTES | {"extra": [*(PAIRS | OTHERS)[name]] * 3})) == WINNERS


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_nor_does_one_of_objects(kind):
    assert winners(KINDS[kind](VOTES | {"extra": [object() for _ in range(6)]})) == WINNERS


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", PAIRS)
def test_ids_of_any_type_come_back_and_match_a_dict(kind, name):
    first, second = PAIRS[name]
    table = KINDS[kind](VOTES | {"item": [first] * 3 + [second] * 3})
    assert winners(table, gold={second: "a"}) == [(first, "a"), (second, "a")]


@pytest.mark.parametrize("kind", KINDS)
def test_cells_may_be_lists_and_maps(kind):
    lists = [["a", "a", 'é"'], ['é"']]
    for column in [
        {"labels": lists},
        {"labels": [{"ann": "a", "bo": "a", "cy": 'é"'}, {"ann": None, "bo": 'é"', "cy": None}]},
        {"counts": [{"a": 2, 'é"': 1}, {"a": 0, 'é"': 1}]},
    ]:
        assert winners(KINDS[kind]({"item": [30, 1]} | column)) == [(30, "a"), (1, 'é"')]


def test_an_arrow_map_is_a_map():
    cells = pa.array([{"ann": "a", "bo": "a"}, {"bo": "b"}], pa.map_(pa.string(), pa.string()))
    assert winners(pa.table({"item": [30, 1], "labels": cells})) == WINNERS


@pytest.mark.parametrize("names", [["item", "worker"], [None, None], ["photo", "who"]])
def test_two_levels_are_the_item_and_the_worker(names):
    frame = pd.DataFrame(VOTES).set_index(["item", "worker"]).rename_axis(names)
    assert winners(frame) == winners(frame.label) == winners(frame.assign(seconds=1)) == WINNERS


def test_the_worker_may_be_the_first_level():
    assert winners(pd.DataFrame(VOTES).set_index(["worker", "item"]).label) == WINNERS


@pytest.mark.parametrize("names", [["document", "sentence"], [None, None]])
def test_several_levels_name_an_item_together(names):
    index = pd.MultiIndex.from_tuples([("d", 1), ("d", 2), ("e", 1)], names=names)
    wide = pd.DataFrame({"ann": [*"abb"], "bo": [*"abb"], "cy": [*"bba"]}, index)
    levels = [name or f"level_{at}" for at, name in enumerate(names)]
    expected = [("d", 1, "a"), ("d", 2, "b"), ("e", 1, "b")]
    assert winners(wide, *levels) == winners(wide.stack(), *levels) == expected
    assert winners(wide, *levels, gold=wide.cy[2:])[2] == ("e", 1, "a")


@pytest.mark.parametrize("kind", KINDS)
def test_an_error_counts_from_zero(kind):
    table = KINDS[kind](VOTES | {"worker": ["u", "v", "w", "u", None, "w"]})
    with pytest.raises(crowdlabel.InputError, match="^the table, row 4, column 1: the worker"):
        crowdlabel.aggregate(table)


def test_a_later_change_to_the_frame_does_not_reach_the_fit():
    frame = pd.DataFrame(VOTES)
    fit = crowdlabel.aggregate(frame, model="majority")
    frame.loc[:, "item"] = 5
    assert fit.items.item.tolist() == [30, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_text_ids_do_not_take_the_type_of_an_unused_index(kind):
    table = KINDS[kind](
        {"item_id": [*"000111"], "worker": VOTES["worker"], "label": VOTES["label"]}
    )
    assert winners(table) == [("0", "a"), ("1", "b")]
