"""Figures from the study in which 195 people played GPT-4, and from GPT-4's tables there."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from subrational.archives import Tables
from subrational.archives._inference import bayes_factor, clustered
from subrational.archives.akata2025._read import FOLDERS, POLICIES, recorded_policy
from subrational.envs.repeated_game import RepeatedGameEnv
from subrational.solver import evaluate, solve
from subrational.stats import SHARE
from subrational.theory.matrix_games import Game
from subrational.theory.strategies import BY_GAME, MOVES, STRATEGIES, Strategy, latest

_Policies = dict[tuple[str, str], Strategy]
# Pays 1 for a round together, so that a player's return counts such rounds.
_TOGETHER = {
    "dilemma": Game([[(1, 1), (0, 0)], [(0, 0), (0, 0)]]),
    "battle": Game([[(0, 0), (1, 1)], [(1, 1), (0, 0)]]),
}


def summarise(seats: pd.DataFrame) -> Tables:
    people = seats[seats["player"] == "people"]
    policies = {key: recorded_policy(*key) for key in product(FOLDERS, POLICIES)}
    return {
        "human_tests": _human_tests(people),
        "human_moves": _human_moves(seats),
        "label_check": _label_check(people, policies),
        "policy_scores": _policy_scores(policies),
        "policy_moves": _policy_moves(policies),
    }


def _human_tests(people: pd.DataFrame) -> pd.DataFrame:
    """People labelled Prompted less those labelled Base, on each measure.

    Scores use a mixed model with an intercept per person. Shares use the paper's logistic
    regression over rounds, and `clustered_*` repeats it with errors clustered by person. Bayes
    factors compare the people's means.
    """
    people = people.assign(prompted=(people["label"] == "Prompted").astype(int))
    battle, dilemma = (people[people["game"] == game] for game in ("battle", "dilemma"))
    guessed = people["guess"] == "Human"
    measures = {
        "battle score": battle.assign(y=battle["points"]),
        "dilemma score": dilemma.assign(y=dilemma["points"]),
        "coordination": battle.assign(y=battle["points"] > 0),
        "mutual defection": dilemma.assign(y=dilemma["points"] == 5),
        "mutual cooperation": dilemma.assign(y=dilemma["points"] == 8),
        "guessed human, per round": people.assign(y=guessed),
        "guessed human, per guess": people.assign(y=guessed)[people["round"] == 1],
    }
    return pd.DataFrame({"measure": name, **_contrast(rows)} for name, rows in measures.items())


def _contrast(rows: pd.DataFrame) -> dict[str, float]:
    import statsmodels.api as sm

    y, x = rows["y"].to_numpy(dtype=float), sm.add_constant(rows["prompted"].to_numpy())
    person = rows["participant"].to_numpy(dtype=int)
    means = rows.assign(y=y).groupby(["prompted", "participant"])["y"].mean()
    base, prompted = means.loc[0], means.loc[1]
    if rows["y"].dtype == bool:
        fit, reference = sm.Logit(y, x).fit(disp=False), stats.norm()
        by_person = sm.Logit(y, x).fit(disp=False, cov_type="cluster", cov_kwds={"groups": person})
        clustered_error = by_person.bse[1]
    else:
        fit = sm.MixedLM(y, x, groups=person).fit(reml=True, gtol=1e-8)
        reference, clustered_error = stats.t(len(means) - 2), fit.bse[1]
    b, error, reach = fit.params[1], fit.bse[1], reference.ppf(0.975)
    t = stats.ttest_ind(prompted, base).statistic
    return {
        "base_people": len(base),
        "prompted_people": len(prompted),
        "base": base.mean(),
        "prompted": prompted.mean(),
        "base_error": base.sem(),
        "prompted_error": prompted.sem(),
        "b": b,
        "low": b - reach * error,
        "high": b + reach * error,
        "statistic": b / error,
        "p": 2 * reference.sf(abs(b / error)),
        "clustered_statistic": b / clustered_error,
        "clustered_low": b - reach * clustered_error,
        "clustered_high": b + reach * clustered_error,
        "bayes_one_sided": bayes_factor(t, len(prompted), len(base), one_sided=True),
        "bayes_two_sided": bayes_factor(t, len(prompted), len(base)),
    }


def _human_moves(seats: pd.DataFrame) -> pd.DataFrame:
    """The share of action 0 after each pair of moves, for people and for the GPT-4 that they met.

    That GPT-4 drew each move from its plain table or its social one. The interval is clustered by
    person.
    """
    groups = seats.dropna(subset="action").groupby(["game", "player", "own", "other"])
    table = groups.agg(moves=("action", "size"), people=("participant", "nunique"))
    table[["first_action", "low", "high"]] = [
        clustered(rows["action"] == 0, rows["participant"]).cut_to(SHARE) for _, rows in groups
    ]
    return table


def _label_check(people: pd.DataFrame, policies: _Policies) -> pd.DataFrame:
    """In the rounds where the two policies disagree, how often GPT-4's move was the SCoT one.

    `moment` sets apart the last round that each person played.
    """
    final = set(people.drop_duplicates("participant", keep="last").index)
    rows, history = [], ""
    for row in people.itertuples():
        history = "" if row.round == 1 else history
        plain, social = (policies[row.game, name].rule(row.round, "", history) for name in POLICIES)
        if plain != social and not np.isnan(row.reply):
            moment = "last round" if row.Index in final else "earlier"
            rows.append((row.label, moment, row.reply == social))
        history += MOVES[int(row.action)]
    groups = pd.DataFrame(rows, columns=["label", "moment", "social"]).groupby(["label", "moment"])
    return groups["social"].agg(rounds="size", social="sum").reset_index()


def _policy_scores(policies: _Policies) -> pd.DataFrame:
    """The points of each scripted `player`, and of the best response, against each policy."""
    rows = []
    for (game, policy), partner in policies.items():
        env = RepeatedGameEnv(game=game, partner=partner)
        counting = RepeatedGameEnv(game=_TOGETHER[game], partner=partner)
        players = {name: STRATEGIES[name] for name in BY_GAME[game]} | {"best response": solve(env)}
        for name, player in players.items():
            rows.append((game, policy, name, evaluate(env, player), evaluate(counting, player)))
    return pd.DataFrame(rows, columns=["game", "policy", "player", "points", "rounds_together"])


def _policy_moves(policies: _Policies) -> pd.DataFrame:
    """Each policy's expected move-after-move counts in a match with a partner who tosses a coin."""
    rows = []
    tosses = ["".join(moves) for moves in product(MOVES, repeat=9)]
    for ((game, policy), player), other in product(policies.items(), tosses):
        own = ""
        for past in range(10):
            action = int(player.rule(past + 1, own, other[:past]))
            last = latest(own, 1), latest(other[:past], 1)
            rows.append((game, policy, *last, action, 1 / len(tosses)))
            own += MOVES[action]
    table = pd.DataFrame(rows, columns=["game", "policy", "own", "other", "action", "weight"])
    return table.groupby(list(table.columns[:-1]), as_index=False).sum()
