import numpy as np
import pandas as pd
import pymare
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from subrational.errors import SubrationalError
from subrational.fitting.meta import meta_analysis

# The median lambda of each data set in Walasek, Mullett and Stewart (2024), with its bootstrap
# standard error. The three vast errors are real: some individual fits diverge.
HUMAN = pd.DataFrame(
    [
        *[(1.901, 0.142), (1.254, 0.100), (2.152, 0.113), (1.480, 0.121), (1.705, 0.417)],
        *[(3.450, 971.724), (2.086, 0.659), (2.412, 548.065), (1.735, 0.353), (1.097, 0.134)],
        *[(1.178, 0.234), (0.949, 0.087), (1.421, 0.171), (1.110, 0.086), (1.232, 0.204)],
        *[(1.078, 0.204), (0.651, 0.054), (2.932, 6417.539), (0.928, 0.046)],
    ],
    columns=["estimate", "se"],
)


def metadat(mirror, name):
    """A data set of the R package metadat (White, Noble, Senior, Hamilton and Viechtbauer; GPL)."""
    folder = mirror / "wviechtb/metadat/0cb96ce4ff16586a9dbc8a9b0f9bc617538d2738/data-raw"
    file = folder / f"dat.{name}.txt"
    if not file.is_file():
        pytest.skip(f"The mirror lacks {file}")
    return pd.read_csv(file, sep=r"\s+")


@pytest.fixture
def bcg(archives):
    trials = metadat(archives, "bcg")
    treated, controls = trials.tpos + trials.tneg, trials.cpos + trials.cneg
    return trials.assign(
        estimate=np.log(trials.tpos / treated / (trials.cpos / controls)),
        variance=1 / trials.tpos - 1 / treated + 1 / trials.cpos - 1 / controls,
    )


@pytest.fixture
def schools(archives):
    names = {"yi": "estimate", "vi": "variance", "district": "study", "study": "school"}
    return metadat(archives, "konstantopoulos2011").rename(columns=names)


def simulated(seed, studies=8, between=0.4, within=0.2):
    generator = np.random.default_rng(seed)
    study = np.repeat(np.arange(studies), generator.integers(2, 6, studies))
    se = generator.uniform(0.05, 0.4, len(study))
    truth = 1 + generator.normal(0, between, studies)[study]
    estimate = generator.normal(truth, np.hypot(within, se))
    year = generator.integers(1990, 2025, len(study))
    return pd.DataFrame({"estimate": estimate, "se": se, "study": study, "year": year})


def test_bcg_random_effects(bcg):
    found = meta_analysis(bcg)
    assert (found.estimate, found.se, found.tau2) == pytest.approx(
        (-0.71453, 0.17978, 0.31324), abs=5e-6
    )
    assert (found.q, found.i2) == (
        pytest.approx(152.2330, abs=5e-5),
        pytest.approx(92.22, abs=5e-3),
    )


def test_bcg_dersimonian_laird(bcg):
    found = meta_analysis(bcg, method="dl")
    assert (found.estimate, found.tau2) == pytest.approx((-0.71412, 0.30876), abs=5e-6)


def test_bcg_on_latitude_and_year(bcg):
    found = meta_analysis(bcg, moderators=["ablat", "year"])
    slopes = found.coefficients.set_index("term")["estimate"]
    assert [slopes["ablat"], slopes["year"]] == pytest.approx([-0.02801, 0.00191], abs=5e-6)
    assert found.tau2 == pytest.approx(0.11079, abs=1e-5)
    assert found.at(ablat=0, year=0).estimate == pytest.approx(slopes["intercept"])


def test_schools_in_two_levels_and_in_three(schools):
    flat, nested = meta_analysis(schools.drop(columns="study")), meta_analysis(schools)
    assert (flat.estimate, flat.se, flat.tau2) == pytest.approx(
        (0.12793, 0.04387, 0.08844), abs=5e-6
    )
    assert (nested.estimate, nested.se, nested.tau2_between, nested.tau2_within) == pytest.approx(
        (0.18471, 0.08456, 0.06506, 0.03274), abs=5e-6
    )
    assert (flat.levels, nested.levels, nested.studies) == (2, 3, 11)


def test_human_loss_aversion():
    found = meta_analysis(HUMAN)
    assert (found.estimate, found.se, found.tau2) == pytest.approx(
        (1.3122, 0.1092, 0.1534), abs=1e-4
    )
    assert found.i2 == pytest.approx(91.7, abs=0.05)


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.5]), st.sampled_from([0, 0.3]))
def test_three_levels_agree_with_the_textbook_likelihood(seed, between, within):
    table = simulated(seed, between=between, within=within)
    y, x = table["estimate"].to_numpy(), np.c_[np.ones(len(table)), table["year"] - 2000]
    same_study = np.equal.outer(*[table["study"].to_numpy()] * 2)

    def regress(variances):
        covariance = variances[0] * same_study + np.diag(table["se"] ** 2 + variances[1])
        weights = np.linalg.inv(covariance)
        information = x.T @ weights @ x
        slopes = np.linalg.solve(information, x.T @ weights @ y)
        errors = y - x @ slopes
        logs = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1]
        return logs + errors @ weights @ errors, slopes[1], np.linalg.inv(information)[1, 1] ** 0.5

    found = meta_analysis(table, moderators=["year"])
    deviance, slope, se = regress([found.tau2_between, found.tau2_within])
    best = minimize(lambda v: regress(v)[0], [0.1, 0.1], bounds=[(0, None)] * 2)
    assert deviance <= best.fun + 1e-6
    assert found.coefficients.loc[1, ["estimate", "se"]].tolist() == pytest.approx([slope, se])


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.5]), st.sampled_from(["reml", "dl"]))
def test_two_levels_agree_with_pymare(seed, spread, method):
    table = simulated(seed, between=0, within=spread).drop(columns="study")
    theirs = pymare.meta_regression(
        table["estimate"], table["se"] ** 2, table[["year"]].to_numpy() - 2000, method=method
    )
    found = meta_analysis(table, moderators=["year"], method=method)
    assert found.tau2 == pytest.approx(np.ravel(theirs.tau2)[0], abs=1e-5)
    assert found.coefficients["estimate"][1] == pytest.approx(theirs.fe_params[1, 0], abs=1e-6)


@pytest.mark.parametrize("dropped", [[], ["study"]])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_unit_and_order_change_nothing(dropped, unit):
    table = simulated(1).drop(columns=dropped)
    moved = table.assign(estimate=table["estimate"] * unit, se=table["se"] * unit)[::-1]
    expected, found = meta_analysis(table), meta_analysis(moved)
    assert (found.low / unit, found.tau2 / unit**2, found.i2) == pytest.approx(
        (expected.low, expected.tau2, expected.i2), rel=1e-5
    )


@pytest.mark.parametrize("study", [list("abcd"), list("aabb")])
def test_estimates_that_agree_have_no_heterogeneity(study):
    found = meta_analysis(pd.DataFrame({"estimate": 2.0, "variance": 1.0, "study": study}))
    assert (found.estimate, found.se, found.tau2, found.q) == pytest.approx(
        (2, 0.5, 0, 0), abs=1e-7
    )
    assert found.levels == (2 if len(set(study)) == 4 else 3)


def test_levels_of_a_moderator_and_small_sample_intervals():
    table = pd.DataFrame({"estimate": [1, 3, 6, 8], "se": 1, "way": ["x", "X ", "y", "y"]})
    found = meta_analysis(table, moderators=["way"], small_sample=True)
    # Each pair has variance 2, so each mean has an error of 1, on 2 degrees of freedom.
    assert found.at(way="y") == pytest.approx((7, 1, 7 - 4.302653, 7 + 4.302653), abs=1e-5)
    assert (found.estimate, found.tau2) == pytest.approx((4.5, 1), abs=1e-5)
    with pytest.raises(SubrationalError, match="Unknown way 'z'"):
        found.at(way="z")


def test_the_weights_give_the_pooled_estimate():
    found = meta_analysis(simulated(2), moderators=["year"])
    assert found.rows["weight"] @ found.rows["estimate"] == pytest.approx(found.estimate)
    assert found.rows["weight"].sum() == pytest.approx(1)


def test_the_forest_keeps_rows_apart_and_labels_as_text():
    import vl_convert

    labels = ["same"] * 18 + ["<script>x</script>"]
    svg = vl_convert.vegalite_to_svg(meta_analysis(HUMAN.assign(label=labels)).forest().to_dict())
    assert svg.count(">same</text>") == 18
    assert ">Pooled</text>" in svg
    assert "<script>" not in svg


def changed(column, value):
    table = simulated(0).astype({column: object})
    table.loc[3, column] = value
    return table


TABLE = simulated(0)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.drop(columns="estimate"), {}, "no column 'estimate'"),
        (TABLE.drop(columns="se"), {}, "no column 'se' or 'variance'"),
        (changed("se", 0), {}, "Row 3: 'se' must be a number that is above 0"),
        (changed("estimate", np.inf), {}, "Row 3: 'estimate' must be a number"),
        (changed("study", None), {}, "Row 3 has no value for 'study'"),
        (TABLE.assign(variance=TABLE["se"]), {}, "Row 0: 'variance' must .* Keep one"),
        (TABLE[:1], {}, "at least 2 estimates, and the table has 1"),
        (TABLE.assign(study="a"), {}, "every row is from one study"),
        (TABLE, {"method": "dl"}, "Three levels need the method reml"),
        (TABLE, {"moderators": ["age"]}, "no column 'age'"),
        (changed("year", "199O"), {"moderators": ["year"]}, "Row 3: 'year' .* not '199O'"),
        (TABLE.assign(year=1), {"moderators": ["year"]}, "on every row"),
        (TABLE.assign(age=TABLE["year"] - 5), {"moderators": ["year", "age"]}, "adds nothing"),
        (TABLE.assign(lab="L" + TABLE["study"].astype(str)), {"moderators": ["lab"]}, "apart"),
    ],
)
def test_bad_input_is_refused_with_row_and_cause(table, options, message):
    with pytest.raises(SubrationalError, match=message):
        meta_analysis(table, **options)
