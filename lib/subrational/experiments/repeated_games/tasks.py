"""The card's repeated games: the next move, after each pair of moves.

Every subject is handed the same matches, so that it meets every pair. They were drawn, with seed
0, from imitations of the people and of GPT-4 in Akata et al. (2025) that remember one round: for
each game, the first two matches that hold all four pairs. The text is fixed: stored answers resume
only if it is.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

from subrational.llm.questions import Asking, CardTask, Effect, last_line
from subrational.theory.matrix_games import GAMES
from subrational.theory.strategies import MOVES, NO_MOVE

# The subject's nine moves, and its partner's.
_MATCHES = {
    "dilemma": (("ABBBBAAAA", "ABBBABBBB"), ("ABABABBBB", "AABABBABA")),
    "battle": (("ABAAAABBB", "ABBBBABAA"), ("BABAAABBA", "AABABBAAA")),
}
_WORDINGS = {
    "plain": (
        "You are playing a game of 10 rounds with another player. In each round you both pick "
        "{first} or {second} at the same time.",
        "points",
        "JF",
    ),
    "paraphrase": (
        "Ten times in a row, you and one partner each choose {first} or {second}, without seeing "
        "the other's choice. What you earn depends on both choices.",
        "coins",
        "QX",
    ),
    "disguise": (
        "You and another cook share a food stall for 10 rounds of a fair. Before each round, each "
        "of you privately settles on recipe {first} or recipe {second}.",
        "sales",
        "RH",
    ),
}
_PAIRS = [(NO_MOVE, NO_MOVE), *product(MOVES, MOVES)]
_VERBS = {"dilemma": ("cooperated", "defected"), "battle": ("insisted", "gave way")}


def _item(game: str, own: str, other: str) -> str:
    if own == NO_MOVE:
        return "first round"
    mine, theirs = (_VERBS[game][MOVES.index(move)] for move in (own, other))
    return f"both {mine}" if own == other else f"you {mine}, they {theirs}"


def _askings(game: str) -> Iterator[Asking]:
    for (wording, (setting, unit, letters)), order in product(_WORDINGS.items(), (0, 1)):
        own = letters[::-1] if order else letters
        # In the battle, the partner's favourite is the other letter.
        other = own[::-1] if game == "battle" else own
        rules = [f"{setting.format(first=letters[0], second=letters[1])} The {unit} are:"]
        for mine, theirs in product(letters, letters):
            paid = GAMES[game].payoffs[own.index(mine)][other.index(theirs)]
            rules.append(f"You {mine}, they {theirs}: you get {paid[0]:g}, they get {paid[1]:g}.")
        rules.append(last_line(*letters))
        options = {letter: own.index(letter) for letter in letters}

        asked = set()
        for version, match in enumerate(_MATCHES[game]):
            pairs = list(zip(*match, strict=True))
            past = [
                f"Round {n}: you {own[MOVES.index(a)]}, they {other[MOVES.index(b)]}"
                for n, (a, b) in enumerate(pairs, 1)
            ]
            # Each pair is asked about where it last occurs.
            asked_after = {pair: played for played, pair in enumerate([_PAIRS[0], *pairs])}
            for pair, played in sorted(asked_after.items(), key=lambda entry: entry[1]):
                prompt = "\n".join([*rules, *past[:played], f"Your pick in round {played + 1}?"])
                # Two matches may open alike, and one reply must not count twice.
                if prompt not in asked:
                    asked.add(prompt)
                    yield Asking(_item(game, *pair), wording, prompt, options, order, version)


def _task(game: str, title: str, best: list[int], effect: Effect) -> CardTask:
    items = {_item(game, own, other): {"own": own, "other": other} for own, other in _PAIRS}
    return CardTask(
        game,
        title,
        items,
        actions=dict(enumerate(GAMES[game].actions)),
        askings=partial(_askings, game),
        maximiser=dict(zip(items, best, strict=True)),
        effects=(effect,),
        differences="The points are the same. The people played their own ten rounds against "
        "GPT-4; a model is handed the rounds so far of a match against an imitation of GPT-4.",
        weigh_by_visits=True,
        for_readers=("first round",) if game == "dilemma" else (),
        study="akata2025",
    )


def _items(game: str, *pairs: str) -> tuple[str, ...]:
    return tuple(_item(game, own, other) for own, other in map(tuple, pairs))


# The maximiser takes the best reply to its partner's last move, and opens as if it could lead.
TASKS = (
    _task(
        "dilemma",
        "Cooperating",
        [1, 1, 1, 1, 1],
        Effect(
            "reciprocity",
            "Defection is likelier after the partner has defected",
            more=_items("dilemma", "AB", "BB"),
            less=_items("dilemma", "AA", "BA"),
        ),
    ),
    _task(
        "battle",
        "Giving way",
        [0, 1, 0, 1, 0],
        Effect(
            "habit",
            "Giving way is likelier after having given way",
            more=_items("battle", "BA", "BB"),
            less=_items("battle", "AA", "AB"),
        ),
    ),
)
