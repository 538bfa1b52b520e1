"""The adapter against crowd-kit itself."""

import crowdlabel
import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, public
from crowdkit import aggregation as theirs
from crowdkit.metrics import data as their_metrics
from crowdkit.metrics.workers import accuracy_on_aggregates
from crowdkit.postprocessing import entropy_threshold
from crowdlabel import crowdkit as ours

pytestmark = pytest.mark.filterwarnings("ignore")
TEN_SETS = "bluebird web dog rte CF MS ZenCrowd_in product trec adult".split()
EXACT = ("MajorityVote", "DawidSkene", "OneCoinDawidSkene")
ATTRIBUTES = ("probas_", "skills_", "priors_", "errors_", "scores_")


@pytest.fixture
def answers(pets):
    return pets.rename(columns={"item": "task"})


@pytest.fixture
def truth():
    return pd.read_csv(EXAMPLES / "pets-truth.csv", index_col=0).squeeze()


def assert_close(a, b):
    if isinstance(b, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, rtol=0, atol=1e-6)
    elif isinstance(b, pd.Series):
        pd.testing.assert_series_equal(a, b, rtol=0, atol=1e-6)
    else:
        assert a == pytest.approx(b, abs=1e-6, rel=0)


def assert_alike(a, b):
    for name in (*ATTRIBUTES, "loss_history_"):
        if hasattr(b, name):
            assert_close(getattr(a, name), getattr(b, name))
    if hasattr(b, "labels_"):
        # Where EM leaves two classes level but for rounding, either may win.
        lead = np.diff(np.sort(b.probas_.to_numpy())[:, -2:]).ravel()
        is_decided = (lead > 1e-9) | isinstance(b, theirs.MajorityVote)
        assert_close(a.labels_[is_decided], b.labels_[is_decided])


@pytest.mark.public
@pytest.mark.parametrize("ids", [int, str])
@pytest.mark.parametrize("name", TEN_SETS)
def test_the_public_sets_give_crowd_kits_attributes(name, ids):
    data = pd.read_csv(public(name) / "label.csv", header=0, names=["task", "worker", "label"])
    data = data.apply(lambda column: column.factorize(sort=True)[0]).astype(ids)
    for model in EXACT:
        assert_alike(getattr(ours, model)().fit(data), getattr(theirs, model)().fit(data))


@pytest.mark.parametrize("model", EXACT)
@pytest.mark.parametrize("kind", ["text", "shuffled", "boolean"])
def test_the_exact_classes(model, kind, answers):
    data = {
        "text": answers,
        "shuffled": answers.sample(frac=1, random_state=0),
        "boolean": answers.assign(label=answers.label == "cat"),
    }[kind]
    assert_alike(getattr(ours, model)().fit(data), getattr(theirs, model)().fit(data))


def test_gold_skills_and_starts(answers, truth):
    errors = theirs.DawidSkene(2).fit(answers).errors_
    skills = theirs.MajorityVote().fit(answers).skills_
    for model, settings, arguments in [
        ("DawidSkene", (0,), ()),
        ("DawidSkene", (5,), (truth[:50],)),
        ("DawidSkene", (2, 1e-5, "assign"), (None, errors)),
        ("DawidSkene", (2, 1e-5, "addition"), (None, 30 * errors[3:])),
        ("MajorityVote", (), (skills,)),
        ("MajorityVote", (0.1, "value"), (skills[2:],)),
        ("MajorityVote", (None, "ignore"), (skills[2:],)),
    ]:
        assert_alike(
            *(getattr(it, model)(*settings).fit(answers, *arguments) for it in (ours, theirs))
        )


def test_the_weighted_votes(answers, truth):
    # crowd-kit's own predict fails on recent scikit-learn, so its steps are taken here.
    for name, arguments in [("Wawa", ()), ("GoldMajorityVote", (truth[:80],))]:
        model, skills = (
            getattr(ours, name)(),
            getattr(theirs, name)().fit(answers, *arguments).skills_,
        )
        vote = theirs.MajorityVote().fit(answers, skills)
        assert_close(model.fit_predict(answers, *arguments), vote.labels_)
        assert_close(model.probas_, vote.probas_)
        assert_close(model.skills_, skills)


def test_gold_may_accept_several_answers(answers, truth):
    accepted = pd.concat([truth[:80], pd.Series("bird", truth.index[:40])])
    a, b = (it.GoldMajorityVote().fit(answers, accepted).skills_ for it in (ours, theirs))
    assert_close(a, b)


def test_rover_gives_crowd_kits_texts():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["a", "b", "cc", "é"], rng.integers(7))) for _ in range(1500)]
    data = pd.DataFrame({"task": rng.integers(300, size=len(texts)), "text": texts})
    assert_close(*(it.ROVER(str.split, " ".join).fit_predict(data) for it in (ours, theirs)))


@pytest.mark.parametrize("base", ["MajorityVote", "DawidSkene"])
def test_binary_relevance(base):
    rng = np.random.default_rng(0)
    rates = rng.choice([0.15, 0.85], (60, 3))
    tags = np.array(["sea", "city", "dog"])
    rows = [
        (task, worker, tags[rng.random(3) < rates[task]].tolist())
        for task in rng.permutation(60).tolist()
        for worker in "vwxyz"
    ]
    data = pd.DataFrame(rows, columns=["task", "worker", "label"])
    a, b = (it.BinaryRelevance(getattr(it, base)()).fit(data) for it in (ours, theirs))
    assert list(a.labels_.items()) == list(b.labels_.items())
    assert_close(a.aggregators_["dog"].probas_, b.aggregators_["dog"].probas_)


def test_the_metrics(answers):
    skills = theirs.MajorityVote().fit(answers).skills_
    weighed = answers.assign(weight=np.arange(len(answers)) % 3 + 1)
    for function, arguments in [
        (their_metrics.consistency, {}),
        (their_metrics.consistency, {"workers_skills": skills**2, "by_task": True}),
        (their_metrics.uncertainty, {}),
        (
            their_metrics.uncertainty,
            {"workers_skills": skills, "compute_by": "worker", "aggregate": False},
        ),
        (their_metrics.alpha_krippendorff, {}),
        (their_metrics.alpha_krippendorff, {"distance": lambda a, b: abs(ord(a[0]) - ord(b[0]))}),
        (accuracy_on_aggregates, {}),
        (accuracy_on_aggregates, {"by": "worker"}),
        (entropy_threshold, {}),
    ]:
        assert_close(
            getattr(ours, function.__name__)(weighed, **arguments), function(weighed, **arguments)
        )


def test_the_pairwise_classes():
    battles = pd.read_csv(EXAMPLES / "battles.csv").query("winner != 'tie'")
    pairs = battles.rename(columns={"judge": "worker", "model_a": "left", "model_b": "right"})
    pairs["label"] = pairs.left.where(pairs.winner == "model_a", pairs.right)
    for settings in [(100,), (30, 0)]:
        assert_alike(
            ours.BradleyTerry(*settings).fit(pairs), theirs.BradleyTerry(*settings).fit(pairs)
        )
    noisy, peer = ours.NoisyBradleyTerry().fit(pairs), theirs.NoisyBradleyTerry().fit(pairs)
    pd.testing.assert_index_equal(noisy.scores_.index, peer.scores_.index)
    assert (noisy.scores_.idxmax(), noisy.scores_.idxmin()) == ("ash", "oak")
    assert noisy.skills_.idxmin() == noisy.biases_.idxmax() == "j6"


@pytest.mark.parametrize(
    ("model", "peer"), [("GLAD", "GLAD"), ("MACE", "MACE"), ("Auto", "DawidSkene")]
)
def test_our_optimiser_gives_the_same_shapes(model, peer, answers, truth):
    a, b = getattr(ours, model)().fit(answers), getattr(theirs, peer)(n_iter=3).fit(answers)
    for name in ("labels_", "probas_", "alphas_", "betas_", "spamming_", "thetas_"):
        if hasattr(b, name):
            assert getattr(a, name).shape == getattr(b, name).shape
    for axis in (0, 1):
        pd.testing.assert_index_equal(a.probas_.axes[axis], b.probas_.axes[axis])
    assert (a.labels_ == truth.reindex(a.labels_.index)).mean() > 0.85


def test_what_cannot_be_served_says_so(answers):
    with pytest.raises(ImportError, match="use Auto"):
        from crowdlabel.crowdkit import KOS  # noqa: F401
    with pytest.raises(crowdlabel.SettingError, match="`method`"):
        ours.MACE(method="em").fit(answers)
    with pytest.raises(KeyError, match="worker"):
        ours.DawidSkene().fit(answers.drop(columns="worker"))
    with pytest.raises(crowdlabel.InputError, match="task is missing in row 0"):
        ours.DawidSkene().fit(answers.replace("i1", None))
    for model in EXACT:
        assert getattr(ours, model)().fit_predict(answers[:0]).empty
        gaps = answers.assign(label=answers.label.mask(answers.index % 7 == 3))
        assert_close(
            *(getattr(ours, model)().fit_predict_proba(it) for it in (gaps, gaps.dropna()))
        )
