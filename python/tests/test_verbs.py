"""Each function against the command line."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import crowdlabel
import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, PETS, ROOT, assert_same

pytestmark = pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")


@pytest.mark.parametrize("model", crowdlabel.models())
def test_every_model_gives_the_command_lines_bits(model, command, tmp_path):
    path = tmp_path / "crowd.csv"
    command("simulate", "--items", 150, "--workers", 6, "--num-classes", 2, "-o", path)
    expected = command("aggregate", path, "--model", model, "--ordinal", "--seed", 3)
    for labels in (path, pd.read_csv(path)):
        assert_same(crowdlabel.aggregate(labels, model=model, ordinal=True, seed=3).items, expected)


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        (
            "aggregate --model dawid-skene --prior 2 --prior-accuracy w1=0.9:50 --optimizer em",
            lambda it: (
                crowdlabel.aggregate(
                    it,
                    model="dawid-skene",
                    prior=2,
                    prior_accuracy={"w1": (0.9, 50)},
                    optimizer="em",
                ).items
            ),
        ),
        ("convert", lambda it: crowdlabel.read(it).table),
        ("workers", crowdlabel.workers),
        ("review", lambda it: crowdlabel.aggregate(it).review()),
        ("agreement --pairs", lambda it: crowdlabel.agreement(it, pairs=True)),
        ("audit --draw 20", lambda it: crowdlabel.audit(it, draw=20)),
        (
            "next --budget 30 --assign --exclude w1",
            lambda it: crowdlabel.next(it, 30, assign=True, exclude=["w1"]),
        ),
        ("next --budget 30", lambda it: crowdlabel.next(crowdlabel.aggregate(it), 30)),
        ("next --budget 30 --policy kg", lambda it: crowdlabel.next(it, 30, policy="kg")),
        ("plan", crowdlabel.plan),
        ("plan --target 0.9", lambda it: crowdlabel.plan(it, target=0.9)),
        ("sample --draws 50", lambda it: crowdlabel.sample(it, draws=50).estimates),
    ],
)
def test_a_verb_gives_the_command_lines_table(arguments, call, command, pets, tmp_path):
    command(*arguments.split(), PETS, "-o", tmp_path / "table.csv")
    assert_same(call(pets), (tmp_path / "table.csv").read_text())


def test_measures_and_the_report_are_the_command_lines(command, pets, tmp_path):
    truth, fit = EXAMPLES / "pets-truth.csv", crowdlabel.aggregate(pets)
    assert crowdlabel.agreement(pets) == json.loads(command("agreement", PETS, "--json"))
    assert crowdlabel.report(fit).html == command("report", PETS)
    command("aggregate", PETS, "-o", tmp_path / "result.csv")
    expected = json.loads(command("evaluate", tmp_path / "result.csv", "--truth", truth, "--json"))
    assert crowdlabel.evaluate(fit.items, truth) == expected
    assert (
        crowdlabel.evaluate(fit, dict(pd.read_csv(truth).to_numpy()))["accuracy"]
        == expected["accuracy"]
    )

    pd.read_csv(truth).head(60).to_csv(checked := tmp_path / "checked.csv", index=False)
    command("audit", PETS, "--checked", checked, "-o", tmp_path / "audit.csv")
    series = pd.read_csv(checked, index_col=0).squeeze()
    assert_same(crowdlabel.audit(pets, checked=series), (tmp_path / "audit.csv").read_text())


def test_rankings_and_sets_are_the_command_lines(command, tmp_path):
    battles, tags = EXAMPLES / "battles.csv", EXAMPLES / "tags.csv"
    ranking = crowdlabel.rank(pd.read_csv(battles), control="length_difference")
    lists = pd.read_csv(tags, keep_default_na=False)
    lists["label"] = [cell.split("|") if cell else [] for cell in lists.label]
    sets = crowdlabel.aggregate(lists, multi_label=True)
    for result, expected in [
        (ranking, command("rank", battles, "--control", "length_difference")),
        (sets, command("aggregate", tags, "--multi-label")),
    ]:
        result.save(tmp_path / "saved.fit")
        for copy in (
            result,
            crowdlabel.load(tmp_path / "saved.fit"),
            pickle.loads(pickle.dumps(result)),
        ):
            assert_same(copy.items, expected)
    assert crowdlabel.workers(battles, comparisons=True).worker[0] == "j6"
    assert crowdlabel.workers(lists, multi_label=True).worker[0] == "w4"
    alpha = json.loads(command("agreement", tags, "--multi-label", "--json"))
    assert crowdlabel.agreement(lists, multi_label=True) == alpha
    assert crowdlabel.evaluate(ranking, {"ash": 3, "elm": 2, "oak": 1})["kendall_tau"] == 1
    assert crowdlabel.evaluate(sets, EXAMPLES / "tags-truth.csv")["micro_f1"] > 0.9


def test_saved_fits_pass_both_ways_and_grow(command, pets, tmp_path):
    first, second, saved = (tmp_path / name for name in ("first.csv", "second.csv", "saved.fit"))
    pets[:600].to_csv(first, index=False)
    pets[600:].to_csv(second, index=False)
    fit = crowdlabel.aggregate(pets[:600])
    fit.save(saved)
    assert_same(fit.predict(pets[600:]).items, command("predict", saved, second))
    expected = command("aggregate", second, "--update", saved, "--save", saved)
    assert_same(fit.update(pets[600:]).items, expected)
    assert_same(crowdlabel.load(saved).items, expected)


def test_relabel_gives_the_command_lines_text(command, tmp_path):
    path = ROOT / "tests" / "data" / "files" / "stan_z.csv"
    crowdlabel.relabel(path, output_dir=tmp_path)
    assert (tmp_path / path.name).read_text() == command("relabel", path)
    with pytest.raises(crowdlabel.SettingError, match="also an input"):
        crowdlabel.relabel(tmp_path / path.name, output_dir=tmp_path)


def test_a_live_project_keeps_types_and_resumes():
    live = crowdlabel.Live(classes=[False, True])
    live.push(7, "ann", False)
    live.push(7, "ann", True)
    live.add_worker("bo")
    live = pickle.loads(pickle.dumps(live))
    assert live.ask() == (7, "bo")
    assert (live.item(7).label, live.item(7).n_labels) == (True, 1)
    assert live.workers.worker.tolist() == ["ann", "bo"]
    assert live.refit().items[["item", "label"]].to_numpy().tolist() == [[7, True]]
    with pytest.raises(crowdlabel.InputError):
        live.push(7, "bo", "maybe")


def test_a_fit_names_its_copies():
    labels = ROOT / "tests/data/cases/cloned-judges.csv"
    fit = crowdlabel.aggregate(labels)
    assert fit.copies == [["k1", "k2", "k3", "k4"]] and 0 < fit.redundancy < 1
    vote = crowdlabel.aggregate(labels, model="majority")
    assert (vote.copies, vote.redundancy) == (None, None)


def test_a_live_project_and_a_matrix_merge_spellings():
    live = crowdlabel.Live()
    for worker, label in enumerate(["Cat", "cat", "dog"]):
        live.push("a", worker, label)
    assert [*live.item("a").probabilities] == ["Cat", "dog"]
    with pytest.warns(crowdlabel.CrowdlabelWarning, match="Cat"):
        assert crowdlabel.read(np.array([["Cat", "cat"], ["cat", "dog"]])).classes == ["cat", "dog"]


@pytest.mark.filterwarnings("ignore::crowdlabel.CrowdlabelWarning")
def test_booleans_followed_by_digits_are_two_classes():
    first = pd.DataFrame({"item": [1, 1, 2], "worker": [*"aba"], "label": [True, True, False]})
    fit = crowdlabel.aggregate(first).update(first.assign(item=[3, 3, 4], label=[1, 1, 0]))
    assert fit.classes == [False, True]
    assert fit.items["label"].tolist() == [True, False, True, False]


def test_updates_under_the_lock_lose_no_batch(pets, tmp_path):
    path = tmp_path / "pets.fit"
    crowdlabel.aggregate(pets).save(path)

    def update(item):
        with crowdlabel.locked(path):
            crowdlabel.load(path).update(pets[:4].assign(item=item)).save(path)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(update, "abcdef"))
    assert len(crowdlabel.load(path).items) == 306


def test_draws_keep_their_chains_and_indices(command, pets, tmp_path):
    posterior = crowdlabel.sample(pets, draws=200)
    posterior.save_draws(tmp_path / "all.csv")
    command("sample", PETS, "--draws", 200, "--save-draws", tmp_path / "chain-{chain}.csv")
    for files in (tmp_path / "all.csv", sorted(tmp_path.glob("chain-*.csv"))):
        assert np.array_equal(crowdlabel.read_draws(files)["pi"], posterior.draws["pi"])
    assert posterior.draws["pi"].shape == (4, 200, 8, 3, 3)
    cell = posterior.estimates.query("worker == 'w2' and `class` == 'bird' and label == 'dog'")
    assert posterior.draws["pi"][:, :, 1, 0, 2].mean() == pytest.approx(cell["mean"].item())


def test_an_empty_table_keeps_its_types(command, tmp_path):
    command("review", PETS, "--confidence", 0.01, "--output", tmp_path / "none.parquet")
    empty = pd.read_parquet(tmp_path / "none.parquet")
    assert empty.empty and [empty.confidence.dtype, empty.n_labels.dtype] == [float, int]


def test_comparisons_take_codes_counts_and_a_scale():
    pairs = pd.DataFrame({"left": "x", "right": "y", "winner": [True, False], "games": [30, 3]})
    options = {"model": "bradley-terry", "prior": "flat", "scale": "elo"}
    ranking = crowdlabel.rank(pairs, left_wins=True, count="games", **options)
    assert ranking.items["score"].tolist() == pytest.approx([1200, 800])
