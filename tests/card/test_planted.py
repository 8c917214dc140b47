"""Shows that the card measures: players whose nature is known get the verdict that they should."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from subrational import card
from subrational.card._measure import Offer, measure
from subrational.card._verdict import overall_row, row
from subrational.card._yardstick import yardstick
from subrational.llm.questions import CardTask
from support import planted
from support.fake_server import FakeServer
from support.planted import PEOPLE, TASKS

CHOICES = [id for id, task in TASKS.items() if not task.is_amount]
PASSED = ["like_people", "beats_baselines"]


def card_of(reply, *plans):
    with FakeServer(reply) as server:
        for plan in plans or [{}]:
            card.record("planted", base_url=server.url, **plan)
    result = card.score("planted")
    return result.rows.query("subject == 'planted'").set_index("task"), result


def test_a_player_that_samples_from_people_is_like_people_and_shows_their_effects():
    rows, result = card_of(planted.player(planted.like_people), {})
    assert result.overall.set_index("subject").loc["planted", "verdict"] == "like_people"
    # Like 30 real people, it misses a task's bar about once in twenty.
    assert set(rows["verdict"]) <= {*PASSED, "unclear"}
    assert (rows["verdict"] == "beats_baselines").sum() <= 1
    assert (rows["verdict"] == "like_people").sum() >= 5
    shown = result.effects.query("subject == 'planted'").set_index("effect")["shown"]
    assert set(shown[["higher offers", "reflection", "relative value", "even split"]]) == {"yes"}
    assert "no" not in set(shown)


def test_a_player_that_takes_the_first_option_is_withheld_but_keeps_its_distance():
    rows, result = card_of(planted.first_option, {"samples": 1})
    assert result.overall["verdict"][0] == "withheld"
    assert set(rows.loc[CHOICES, "verdict"]) == {"withheld"}
    assert rows.loc[CHOICES, "reason"].str.contains("order of the options").all()
    assert rows.loc["risk", "distance"] == pytest.approx(rows.loc["risk", "nearest_baseline"])


def test_nonsense_is_withheld_on_every_task_after_few_requests():
    with pytest.warns(match="Stopped early"):
        rows, result = card_of("Colourless green ideas.", {"concurrency": 1})
    assert list(rows["verdict"]) == ["withheld"] * 10
    assert rows["distance"].isna().all()
    assert "Colourless green ideas." in card.html(result)


def drawn(task, shares, rng):
    """A default card's answers, without the server."""
    places = [(each.item, each.wording, each.order) for each in task.askings()] * task.repeats
    answers = pd.DataFrame(places, columns=["item", "wording", "order"])
    steps = shares[pd.Index(list(task.items)).get_indexer(answers["item"])].cumsum(axis=1)
    return answers.assign(action=(rng.random((len(answers), 1)) > steps[:, :-1]).sum(axis=1))


def test_intervals_cover_the_planted_distance_and_a_coin_is_seldom_credited():
    rng, covered, credited = np.random.default_rng(0), [], []
    for id in ("ultimatum_response", "trust_sent", "risk", "battle"):
        task, people = TASKS[id], PEOPLE[id]
        for mix in (0, 0.4, 1) * 15:
            shares = (1 - mix) * people.shares + mix * planted.coin(task)
            found = measure(Offer(id, "", drawn(task, shares, rng)), people, "recorded")
            truth = people.distance(shares, people.weights())
            covered.append(found.distance.low - 1e-9 <= truth <= found.distance.high)
            if mix == 1:
                credited.append(row(found)["verdict"] in PASSED)
    assert 0.92 <= np.mean(covered) <= 0.99
    assert sum(credited) <= 2


def judged(people, answers, **options):
    return measure(Offer(people.task.id, "", answers, **options), people, "panel")


def whole_card(shares_of, rng):
    tasks = [judged(PEOPLE[id], drawn(task, shares_of(task), rng)) for id, task in TASKS.items()]
    return overall_row(tasks)


@pytest.mark.parametrize(
    "parts", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.7, 0.3, 0), (0.7, 0, 0.3), (0.6, 0.2, 0.2)]
)
def test_no_mix_of_a_coin_a_constant_and_a_maximiser_passes_the_whole_card(parts):
    def mixed(task):
        players = [planted.coin(task), planted.constant(task), planted.maximiser(task)]
        return np.tensordot(parts, players, 1)

    assert whole_card(mixed, np.random.default_rng(0))["verdict"] == "no_better"


def test_the_noisy_baseline_itself_does_not_pass_the_whole_card():
    def noisy(task):
        return PEOPLE[task.id].baselines(PEOPLE[task.id].weights())["noisy"].shares

    assert whole_card(noisy, np.random.default_rng(0))["verdict"] not in PASSED


def test_opposite_biases_in_two_wordings_do_not_cancel():
    task, people = TASKS["risk"], PEOPLE["risk"]
    answers = drawn(task, people.shares, np.random.default_rng(0))
    assert row(judged(people, answers))["verdict"] == "like_people"
    for wording, action in {"plain": answers["order"], "paraphrase": 1 - answers["order"]}.items():
        answers["action"] = answers["action"].mask(answers["wording"] == wording, action)
    assert (
        "order of the options in the paraphrase wording" in row(judged(people, answers))["reason"]
    )


def test_a_player_that_fails_only_in_disguise_is_seen_to():
    task, people = TASKS["ultimatum_response"], PEOPLE["ultimatum_response"]
    answers = drawn(task, people.shares, np.random.default_rng(0))
    answers.loc[answers["wording"] == "disguise", "action"] = 0
    found = judged(people, answers).wordings
    assert found["disguise"] == pytest.approx(people.shares[:, 1].mean())
    assert max(found["plain"], found["paraphrase"]) < 0.15


@pytest.mark.parametrize(
    ("column", "part"), [("item", "25%"), ("wording", "disguise"), ("order", None)]
)
def test_replies_lost_in_one_part_withhold_the_task_but_scattered_ones_do_not(column, part):
    task, people = TASKS["ultimatum_response"], PEOPLE["ultimatum_response"]
    rng = np.random.default_rng(0)
    answers = drawn(task, people.shares, rng)
    chance = np.where(answers[column] == part, 0.45, 0) if part else 0.1
    answers["action"] = answers["action"].mask(rng.random(len(answers)) < chance)
    found = row(judged(people, answers))
    assert 0 < found["lost"] < 0.2
    assert (found["verdict"] == "withheld") == bool(part)
    assert not part or f"{column} “{part}”" in found["reason"]


def respondents(task, shares, count, rng):
    """People who differ from each other in one trait, and whose shares are `shares`."""
    trait = rng.standard_normal((count, 1))
    luck = norm.cdf(0.6 * trait + 0.8 * rng.standard_normal((count, len(shares))))
    actions = (luck[..., None] > shares.cumsum(axis=1)[:, :-1]).sum(axis=2)
    units = np.repeat(range(count), len(shares))
    return pd.DataFrame(
        {"unit": units, "item": list(task.items) * count, "action": actions.ravel(), "weight": 1.0}
    )


@pytest.mark.parametrize("items", [1, 5])
def test_a_perfect_simulator_on_a_pilot_of_20_is_seldom_no_better(items, monkeypatch):
    monkeypatch.setattr("subrational.card._yardstick._MOST_DRAWS", 200)
    monkeypatch.setattr("subrational.card._yardstick.MOST_WORTH", 30)
    task = CardTask("pilot", "", {str(n): {} for n in range(items)}, {0: "no", 1: "yes"})
    yes = np.linspace(0.35, 0.7, items)
    shares, rng, rows = np.column_stack([1 - yes, yes]), np.random.default_rng(0), []
    for _ in range(200):
        pilot = yardstick(task, respondents(task, shares, 20, rng), "")
        answers = pd.DataFrame({"item": list(task.items) * 30})
        rows.append(
            row(
                judged(
                    pilot, answers.assign(action=1 * (rng.random(30 * items) < np.tile(yes, 30)))
                )
            )
        )
    rows = pd.DataFrame(rows)
    assert (rows["verdict"] == "no_better").mean() <= 0.08
    assert (rows["low"] == 0).mean() >= 0.9
    assert rows.query("verdict == 'unclear'")["reason"].str.contains("Too few people").all()


def test_the_interval_takes_in_the_spread_between_wordings():
    task, people = TASKS["dictator"], PEOPLE["dictator"]

    def width(amounts):
        answers = pd.DataFrame({"item": task.id, "wording": list("abc"), "action": amounts})
        found = measure(Offer(task.id, "", answers, exact=True), people, "recorded").distance
        return found.high - found.low

    assert 0 < width([50, 50, 50]) < 0.01  # What is left is the noise of 10,335 people.
    assert width([48, 50, 52]) < 0.11 < 0.5 < width([10, 50, 90])


def test_intervals_cover_the_mean_of_all_wordings_from_only_three():
    people, rng, covered = PEOPLE["ultimatum_response"], np.random.default_rng(0), []
    answers = drawn(people.task, people.shares, rng)
    wording = pd.factorize(answers["wording"])[0]
    truth = people.distance(planted.coin(people.task), people.weights())
    for _ in range(100):
        chance = rng.normal(0.5, 0.15, 3)[wording]
        answers["action"] = 1 * (rng.random(len(answers)) < chance)
        found = judged(people, answers.drop(columns="order")).distance
        covered.append(found.low <= truth <= found.high)
    assert np.mean(covered) >= 0.9


def test_answers_of_one_unit_are_not_counted_as_independent():
    people = PEOPLE["ultimatum_response"]
    answers = pd.DataFrame(
        [(unit, item, unit % 2) for unit in range(8) for item in people.task.items] * 20,
        columns=["unit", "item", "action"],
    )
    apart, together = (
        measure(Offer("", "", rows), people, "archive").distance
        for rows in (answers.drop(columns="unit"), answers)
    )
    assert apart.value == together.value
    assert together.high - together.low > 3 * (apart.high - apart.low)
