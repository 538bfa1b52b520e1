"""Labels that come with their workers' confidence."""

import crowdlabel
import pandas as pd
import polars as pl
import pytest

ROWS = {"q": [1, 2, 3], "judge": ["a"] * 3, "said": [0, 1, 1], "confidence": [0.8, 0.6, None]}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_keeps_its_confidence_when_the_other_columns_are_named(frame):
    with pytest.warns(UserWarning, match="only one worker"):
        fit = crowdlabel.aggregate(frame(ROWS), item="q", worker="judge", label="said")
    assert list(fit.items["confidence"]) == pytest.approx([0.8, 0.6, 0.7])


def test_a_live_project_takes_a_confidence_or_a_distribution():
    live = crowdlabel.Live(classes=[0, 1])
    live.push("a", "judge", 1, 0.8)
    live.push("b", "judge", 0, {0: 0.7, 1: 0.3})
    assert [live.item(name).confidence for name in "ab"] == pytest.approx([0.8, 0.7])
    with pytest.raises(crowdlabel.InputError, match="between 0 and 1"):
        live.push("c", "judge", 1, 80)
