import os

import joblib
import numpy as np
import pandas as pd
import pytest

from subrational.archives import hayes2024 as bandit_bias
from subrational.envs.bandit import Machine, Task
from subrational.errors import SubrationalError
from subrational.fitting import bandit

LEARNER = bandit.Parameters(0.5, 0.15, 10, 5, 1.0, 0.3)


@pytest.fixture(scope="module")
def trials():
    return bandit.simulate(3, LEARNER, runs=6)


@pytest.mark.parametrize(("task", "outcome_range"), [(1, "cell"), (4, "cell"), (3, "run")])
def test_known_parameters_are_recovered(task, outcome_range):
    trials = bandit.simulate(task, LEARNER, runs=400, outcome_range=outcome_range)
    (row,) = bandit.fit(trials, "REL-full", outcome_range=outcome_range, starts=2).to_dict(
        "records"
    )
    assert bandit.Parameters.of(row) == pytest.approx(LEARNER, rel=0.12)


def test_the_generating_model_wins():
    found = pd.concat(bandit.recover(1, name, learners=1, runs=60) for name in bandit.MODELS)
    assert found.drop_duplicates("generating")["winner"].tolist() == list(bandit.MODELS)


def test_models_tie_their_parameters_and_never_lose_to_one_that_they_hold(trials):
    fits = bandit.fit(trials).set_index("model")
    assert fits["n_params"].tolist() == [3, 4, 4, 5, 4, 5, 5, 6]
    assert fits["bic"].tolist() == pytest.approx(2 * fits["nll"] + fits["n_params"] * np.log(528))
    for name, model in bandit.MODELS.items():
        row = fits.loc[name]
        assert (row["alpha_con"] != row["alpha_dis"]) == model.two_alphas
        assert (row["beta_train"] != row["beta_transfer"]) == model.two_betas
        assert (row["omega"] > 0) == model.relative
        assert bandit.negative_log_likelihood(trials, bandit.Parameters.of(row)) == pytest.approx(
            row["nll"]
        )
        held = [other for other, simpler in bandit.MODELS.items() if model.extends(simpler)]
        assert (fits.loc[held, "nll"] >= row["nll"] - 1e-6).all()


def test_units_labels_and_interleaving_change_nothing(trials):
    changed = trials.assign(
        left_outcome=trials["left_outcome"] * 100 - 7,
        right_outcome=trials["right_outcome"] * 100 - 7,
        left_index=1000 - trials["left_index"],
        right_index=1000 - trials["right_index"],
        id="run " + trials["id"].astype(str),
    )
    changed = changed.iloc[np.argsort(trials.groupby("id").cumcount(), kind="stable")]
    changed = changed.drop(columns=["middle_index", "middle_outcome"]).rename(columns=str.upper)
    expected = bandit.fit(trials, ["REL"])
    pd.testing.assert_frame_equal(bandit.fit(changed, ["REL"]), expected, rtol=1e-3)


def test_cells_are_fitted_apart_even_when_they_share_ids(trials):
    other = bandit.simulate(3, LEARNER._replace(omega=0.8), runs=6, seed=1)
    both = pd.concat([trials.assign(condition="standard prompt"), other.assign(condition="mine")])
    fits = bandit.fit(both.assign(model="m"), ["ABS", "REL"])
    assert bandit.winners(fits)[["agent", "prompt", "model"]].to_numpy().tolist() == [
        ["m", "standard", "REL"],
        ["m", "mine", "REL"],
    ]
    assert fits["nll"].iloc[3] == pytest.approx(bandit.fit(other, ["REL"])["nll"].item())


def test_without_a_transfer_test_only_models_with_one_beta_are_fitted(trials):
    training = trials[trials["context"] != 99]
    assert bandit.fit(training, starts=1)["model"].tolist() == [
        "ABS",
        "ABS-2alpha",
        "REL",
        "REL-2alpha",
    ]
    with pytest.raises(SubrationalError, match="no transfer choices, so REL-full cannot"):
        bandit.fit(training, ["REL-full"])


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("choice_idx", 2, "must be a position on offer, .* not 2"),
        ("choice_idx", -1, "whole number from 0, or -99"),
        ("choice_idx", 0.5, "whole number from 0, or -99"),
        ("left_index", -99, "must be a machine in every trial, not -99"),
        ("left_outcome", None, "must be a payout in a training trial, not empty"),
        ("left_outcome", "lots", "must be a number, not 'lots'"),
        ("right_outcome", np.inf, "must be a number"),
        ("id", None, "no value for 'id'"),
        ("context", None, "no value for 'context'"),
        ("trial", 2, "above the run's previous trial, not 2"),
    ],
)
def test_an_impossible_value_is_named_with_its_row(trials, column, value, message):
    damaged = trials.astype({column: object})
    damaged.loc[7, column] = value
    with pytest.raises(SubrationalError, match=f"^Row 7\\b.*{message}"):
        bandit.fit(damaged)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda t: t.drop(columns="choice_idx"), "no column 'choice_idx'"),
        (lambda t: t.drop(columns="middle_outcome"), "no column 'middle_outcome'"),
        (lambda t: t.head(0), "no rows"),
        (lambda t: t.head(19), "19 valid choices. A fit needs at least 20"),
        (lambda t: t.assign(right_index=t["left_index"]), "already on offer"),
        (lambda t: t.assign(left_outcome=1, right_outcome=1), "no training payouts that differ"),
        (lambda t: t[t["context"] == 99], "no training payouts that differ"),
        (lambda t: t.assign(choice_idx=0), "always chooses the same listed position"),
        (lambda t: t.sort_values(["id", "trial"]), "transfer test has begun"),
        (lambda t: pd.concat([t, t]), "give each run its own id"),
        (lambda t: t.assign(subjID=t["trial"] // 30), "same throughout a run.* model=subjid"),
        (lambda t: t.to_dict(), "Expected a pandas DataFrame"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_refused(trials, damage, message):
    with pytest.raises(SubrationalError, match=message):
        bandit.fit(damage(trials))


@pytest.mark.parametrize(
    "options",
    [{"models": ["REL-ful"]}, {"models": []}, {"outcome_range": "x"}, {"starts": 0}, {"jobs": 0}],
)
def test_a_bad_option_is_refused(trials, options):
    with pytest.raises(SubrationalError, match=r"Choose from|whole number"):
        bandit.fit(trials, **options)


def test_a_dask_cluster_gives_the_same_fits(trials):
    from distributed import Client, LocalCluster, get_task_stream

    cells = pd.concat(trials[trials["id"] % 3 == part].assign(model=part) for part in range(3))
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster),
        get_task_stream() as stream,
        joblib.parallel_config(backend="dask"),
    ):
        remote = bandit.fit(cells, ["ABS", "REL"])
    assert any("fit_cell" in str(task["key"]) for task in stream.data)
    pd.testing.assert_frame_equal(remote, bandit.fit(cells, ["ABS", "REL"]))


def test_every_published_fit_is_matched(archives):
    path = os.environ.get("SUBRATIONAL_PUBLISHED_FITS")
    if not path:
        pytest.skip("SUBRATIONAL_PUBLISHED_FITS names no file of the authors' fits")
    published = pd.read_csv(path)
    trials = bandit_bias.tidy().query("task < 5 and model != 'gemma-7b'")
    ours = bandit.fit(trials)
    assert list(ours) == list(published)
    both = published.merge(ours, on=list(published)[:7], suffixes=("_published", ""))
    assert len(both) == 256
    assert (both["nll"] <= both["nll_published"] + 0.01).all()
    # A likelihood that was wrongly low would pass the line above.
    for (task, agent, prompt), rows in published.groupby(["task", "agent", "prompt"]):
        cell = trials[
            (trials["task"] == task)
            & (trials["model"] == agent)
            & (trials["condition"] == f"{prompt} prompt")
        ]
        row = rows.iloc[-1]
        assert bandit.negative_log_likelihood(cell, bandit.Parameters.of(row)) == pytest.approx(
            row["nll"], abs=1e-6
        )


@pytest.mark.parametrize("task", [1, 2, 3, 4, 5])
@pytest.mark.parametrize(
    ("codes", "rows"), [([-999], 1), ([9999], 1), ([-99], 40), ([-999, 888], 2), ([-9999], 100)]
)
def test_a_payout_far_from_the_rest_stops_the_fit(task, codes, rows):
    trials = bandit.simulate(task, LEARNER, runs=6)
    training = trials.index[trials["context"] != 99]
    trials.loc[training[:rows], "right_outcome"] = np.resize(codes, rows)
    with pytest.raises(
        SubrationalError, match=f"^Row 0 has the payout {codes[0]}, outside the rest"
    ):
        bandit.fit(trials, "ABS")


@pytest.mark.parametrize("high", [10, 1])
def test_common_large_payouts_need_no_stated_range(high):
    machines = (
        (Machine(0, 1, 0.25), Machine(1, 1, 0.75)),
        (Machine(0, high, 0.25), Machine(1, high, 0.75)),
    )
    trials = bandit.simulate(Task(machines, rounds=12), LEARNER, runs=200)
    assert bandit.fit(trials, "REL-full", starts=2)["omega"].item() == pytest.approx(0.3, abs=0.1)


def test_the_remedy_for_a_far_payout_keeps_the_scaling_by_run(trials):
    trials = trials.assign(left_outcome=trials["left_outcome"].mask(trials.index == 0, 999))
    with pytest.raises(SubrationalError, match=r"--outcome-range=run:\d+:999\.$"):
        bandit.fit(trials, outcome_range="run")


def test_a_stated_range_sets_the_scale_unless_it_is_for_runs(trials):
    def misfit(outcome_range):
        return bandit.negative_log_likelihood(trials, LEARNER, outcome_range=outcome_range)

    assert misfit((0, 100)) != pytest.approx(misfit("cell"))
    assert misfit(("run", 0, 100)) == misfit("run")
    with pytest.raises(SubrationalError, match="outside the stated range from 20 to 30"):
        misfit((20, 30))
