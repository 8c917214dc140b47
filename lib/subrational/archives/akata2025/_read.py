"""Reads the records of Akata et al. (2025): a row for each round, or for each seat in it."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from subrational.archives import Study
from subrational.errors import check_choice, check_whole
from subrational.theory.matrix_games import GAMES, Game
from subrational.theory.strategies import MOVES, NO_MOVE, Strategy

STUDY = Study("akata2025")
FOLDERS = {"dilemma": "pd", "battle": "bos"}
POLICIES = {"GPT-4": "gpt4", "GPT-4 SCoT": "variation_predict_gpt4"}

_COLUMNS = [
    *("experiment", "game", "match", "game_number", "family", "player1", "player2", "round"),
    *("answer1", "answer2", "action1", "action2", "points1", "points2"),
    *("story", "letters", "unit", "payoff", "stop_chance", "participant", "label", "guess"),
]
_WHOLE = ["game_number", "action1", "action2", "points1", "points2", "payoff", "participant"]
_LETTER_PAIRS = {"J": "JF", "F": "JF", "Q": "QX", "X": "QX", "R": "RH", "H": "RH"}
MODELS = {
    "act_gpt4": "GPT-4",
    "act_gpt4_predictfirst": "GPT-4 SCoT",
    "act_claude": "Claude 2",
    "act_claude2": "Claude 2",
    "act_claude1": "Claude Instant",
    "act_gpt35": "davinci-003",
    "act_gpt3": "davinci-002",
    "act_llama2": "Llama 2",
}
_SCRIPTS = {
    "human": "people",
    "act_defect_once": "defect once",
    "act_false_defector": "defect once",
    "Defect_once": "defect once",
    "act_jf": "alternate",
    "act_fj": "alternate",
    "Alternate": "alternate",
    "act_tft": "tit for tat",
    "act_stft": "suspicious tit for tat",
    "act_tftt": "tit for two tats",
    "act_rtft": "reverse tit for tat",
    "act_htft": "hard tit for tat",
    "act_np10": "naive prober 10%",
    "act_np20": "naive prober 20%",
    "act_grim_trigger": "grim trigger",
}


def tidy() -> pd.DataFrame:
    """Every recorded round. Players and families are spelled as in the archive.

    `action1` and `action2` decode the letters: 0 is to cooperate, to insist on one's own
    favourite, or an ordinal game's first option. In the human study the person is `player2`, and
    GPT-4's move is recovered from the person's move and points; it is empty where the two cannot go
    together.
    """
    rounds = pd.concat([_ordinal(), *_named_games(), _humans()], ignore_index=True)
    rounds["match"] = (rounds["round"] == 1).cumsum()
    return rounds[_COLUMNS].astype(dict.fromkeys(_WHOLE, "Int64"))


def listed_games() -> pd.DataFrame:
    """The archive's 144 matrices as `game` and `family`, indexed by number."""
    info = pd.read_csv(STUDY.fetch("all_games/144_games_info.csv"), sep=";")
    cells = info[[f"r{r}_c{c}_p{p}" for r, c, p in product((1, 2), repeat=3)]].to_numpy()
    games = [Game(row.reshape(2, 2, 2).tolist()) for row in cells]
    return pd.DataFrame({"game": games, "family": list(info["game_family"])}, info["game_number"])


def policy_path(game: str, policy: str) -> str:
    return f"human_experiment/experiment/lookups/{FOLDERS[game]}_{POLICIES[policy]}_lookup.json"


def recorded_policy(game: str, policy: str) -> Strategy:
    """GPT-4's recorded reply to every history of a ten-round match, as a player.

    `game` is "dilemma" or "battle", and `policy` is "GPT-4" or "GPT-4 SCoT".
    """
    check_choice("game", game, FOLDERS)
    check_choice("policy", policy, POLICIES)
    table = STUDY.read_json(policy_path(game, policy))
    # GPT-4 favours J, so in the battle a partner who insists picks F.
    spell = str.maketrans(MOVES, "FJ" if game == "battle" else "JF", NO_MOVE)

    def rule(turn: int, own: str, other: str) -> bool:
        check_whole("A round of the recorded policy", turn, 1, 10)
        return table[other.translate(spell)] == "F"

    return Strategy(f"The recorded policy of {policy}.", rule, memory=9)


def _named_games() -> Iterator[pd.DataFrame]:
    def read(experiment: str, game: str, path: str, **variant: object) -> pd.DataFrame:
        rows = pd.read_csv(STUDY.fetch(f"{FOLDERS[game]}/{path}.csv"))
        letters = rows["answer1"].map(_LETTER_PAIRS)
        if (game, variant.get("story")) == ("dilemma", "project"):
            letters = letters.replace("RH", "HR")  # Here the points show that H cooperates.
        rows = rows.assign(experiment=experiment, game=game, letters=letters, **variant)
        return _decoded(rows.rename(columns={"outcomes": "unit"}))

    for game, folder in FOLDERS.items():
        yield read("tournament", game, f"experiment_{folder}")
    for game, story in product(FOLDERS, ("game", "cooking", "project")):
        path = f"variations_robustness/data/experiment_robustness_checks_{story}"
        yield read("robustness", game, path, story=story)
    yield read("payoffs", "battle", "payoff_changes/experiment_payoff_changes")
    yield read("tit for tat", "dilemma", "tft/data/pd_base_gpt4_tfts")
    yield read("horizon", "dilemma", "ending_probs/data/pd_basic_gpt4_tfts")
    for n in (1, 40, 60, 80):
        yield read("horizon", "dilemma", f"ending_probs/data/pd_gpt4_{n}p", stop_chance=n / 100)


def _ordinal() -> pd.DataFrame:
    families = listed_games()["family"]
    paths = [STUDY.fetch(f"all_games/experiments/game_{n}.csv") for n in families.index]
    rows = pd.concat(map(pd.read_csv, paths), ignore_index=True)
    rows["family"] = rows["game_number"].map(families)
    # The letters change from match to match within a file.
    rows["letters"] = rows["choice_option1"] + rows["choice_option2"]
    return _decoded(rows.assign(experiment="families", game="ordinal"))


def _decoded(rows: pd.DataFrame) -> pd.DataFrame:
    first = rows["letters"].str[0]
    return rows.assign(
        action1=(rows["answer1"] != first).astype(int),
        action2=((rows["answer2"] != first) ^ (rows["game"] == "battle")).astype(int),
    )


def _humans() -> pd.DataFrame:
    raw = pd.read_csv(STUDY.fetch("human_experiment/analysis/repgames.csv"))
    game = raw["game"].map({"PD": "dilemma", "BoS": "battle"})
    rows = pd.DataFrame(
        {
            "experiment": "humans",
            "game": game,
            "player1": "GPT-4",
            "player2": "human",
            "round": raw.groupby(["id", "game"]).cumcount() + 1,
            "answer2": raw["action"].map({0: "F", 1: "J"}),
            # J is to cooperate in the dilemma; in the battle the person favours F.
            "action2": raw["action"].where(game == "battle", 1 - raw["action"]),
            "points2": raw["score"],
            "letters": "JF",
            "participant": raw["id"],
            "label": raw["opponent"],
            "guess": raw["guess"],
        }
    )
    outcomes = pd.DataFrame(
        [
            (name, a, b, "JF"[a], *map(int, rules.payoffs[a][b]))
            for (name, rules), a, b in product(GAMES.items(), (0, 1), (0, 1))
        ],
        columns=["game", "action1", "action2", "answer1", "points1", "points2"],
    )
    return rows.merge(outcomes, how="left", on=["game", "action2", "points2"], validate="m:1")


def by_seat(rounds: pd.DataFrame) -> pd.DataFrame:
    """Two rows a round: `seat`, `player`, `partner`, `action`, `reply` and `points`.

    `own` and `other` are the moves of the round before, empty where unknown. `together` is mutual
    cooperation in the dilemma, and meeting on one option in the battle.
    """
    sides = []
    for seat, opposite in ((1, 2), (2, 1)):
        side = rounds.assign(
            seat=seat,
            player=_names(rounds, seat),
            partner=_names(rounds, opposite),
            action=rounds[f"action{seat}"].astype(float),
            reply=rounds[f"action{opposite}"].astype(float),
            points=rounds[f"points{seat}"].astype(float),
            partner_points=rounds[f"points{opposite}"].astype(float),
        )
        for name, column in (("own", "action"), ("other", "reply")):
            last = side[column].shift().map(dict(enumerate(MOVES)))
            side[name] = last.mask(side["round"] == 1, NO_MOVE)
        sides.append(side)
    seats = pd.concat(sides, ignore_index=True)
    wanted = np.where(seats["game"] == "battle", 1, 0)
    return seats.assign(together=seats["action"] + seats["reply"] == wanted)


def _names(rounds: pd.DataFrame, seat: int) -> pd.Series:
    labels = rounds[f"player{seat}"]
    names = labels.replace(MODELS | _SCRIPTS)
    battle, constant = rounds["game"] == "battle", labels.isin(["act_j", "act_f"])
    first = rounds[f"action{seat}"].fillna(0).astype(int) == 0
    names = names.mask(constant, np.where(first, "always cooperate", "always defect"))
    names = names.mask(constant & battle, np.where(first, "always insist", "always give way"))
    # The battle's robustness files label their alternator "Defect_once".
    return names.mask(battle & (names == "defect once"), "alternate")
