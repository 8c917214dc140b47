"""Turns a Gymnasium environment into questions: one for each persona and state."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import gymnasium
import numpy as np
import pandas as pd

from subrational.errors import SubrationalError, check_choice, check_whole, note
from subrational.llm.questions import NO_PERSONA, RESERVED, Experiment, Persona, Prompts
from subrational.llm.questions.declaration import USUAL_WORDING, as_personas, single_questions
from subrational.llm.questions.registry import check_own_name
from subrational.llm.questions.wording import checked_options

MAX_STATES = 10_000
_USUAL_STATES = 100

State = dict[str, Any]


@dataclass(frozen=True)
class Wording:
    situation: str


def from_env(
    env: gymnasium.Env,
    *,
    name: str,
    situation: str,
    describe: Callable[[State], str],
    answers: Mapping[str, int],
    state: Sequence[str] | None = None,
    states: int | pd.DataFrame | str | os.PathLike[str] | None = None,
    personas: Mapping[str, str | Persona] | None = None,
    seed: int = 0,
) -> Experiment:
    """An experiment that asks what to do in an environment's states, for `llm.record`.

    Each prompt is `situation`, a sentence that lists the answers, and `describe(state)`.

    Args:
        env: its actions are Discrete, and its observations Box, Discrete, MultiDiscrete or Tuple.
        name: what the answers are stored under.
        situation: the rules, in words.
        describe: from a state, as a dict of names and numbers, to the words for it.
        answers: each word that the model may say, and the action that it means.
        state: names for the observation's numbers, in order. A `TabularEnv` has its own.
        states: how many different states to draw by random play: by default 100, or all that a
            smaller game has. A larger number adds to the same ones. Or a table of states, or its
            file. The limit is 10,000.
        personas: names, and the text that tells the model who it is. By default it is told nothing.
        seed: fixes the random play.

    >>> import gymnasium
    >>> cards = from_env(
    ...     gymnasium.make("Blackjack-v1"), name="cards", state=["total", "dealer", "ace"],
    ...     situation="You are playing blackjack.", answers={"stick": 0, "hit": 1},
    ...     describe=lambda s: f"You hold {s['total']}, and the dealer shows {s['dealer']}.",
    ...     personas={"careful": "You hate to go bust."}, states=20,
    ... )
    >>> list(cards.personas)
    ['careful']
    """
    # The games are imported late throughout, so that loading stored answers imports none.
    from subrational.envs.spaces import check_spaces, checked_names, exact_rules

    check_spaces(env)
    check_own_name(name)
    if not (isinstance(situation, str) and situation.strip()):
        raise SubrationalError(f"situation must be the rules in words, not {situation!r}.")
    if not (isinstance(answers, Mapping) and all(isinstance(word, str) for word in answers)):
        raise SubrationalError("answers must give each word's action, as {'hold': 0, 'sell': 1}.")
    most = int(env.action_space.n) - 1  # type: ignore[attr-defined]
    actions = [check_whole(f"The action of {word!r}", answers[word], 0, most) for word in answers]
    options = checked_options([*zip(map(str.strip, answers), actions, strict=True)])
    rules = exact_rules(env)
    names = list(rules.state_of(0)) if rules else checked_names(env, state)
    if state is not None and set([state] if isinstance(state, str) else state) != set(names):
        raise SubrationalError(f"This game names its own states, {names}. Leave out state=.")
    if taken := RESERVED.intersection(names):
        raise SubrationalError(f"The answers have their own column {min(taken)!r}. Rename yours.")
    if isinstance(states, pd.DataFrame | str | os.PathLike):
        rows = _listed_rows(names, states)
        asked = [
            rules.state_of(rules.observe(row)) if rules else _observed(env, row) for row in rows
        ]
    else:
        drawn = _drawn_observations(env, states, check_whole("seed", seed))
        asked = [
            rules.state_of(each[0]) if rules else dict(zip(names, each, strict=True))
            for each in drawn
        ]
    descriptions = [_description(describe, each) for each in asked]
    if len(asked) > 1 and len(set(descriptions)) == 1:
        raise SubrationalError(
            f"describe gives {descriptions[0]!r} in every state. Put the state's numbers into it."
        )
    *others, last = options
    instruction = f"Answer with {', '.join(others)} or {last}."

    def prompts(persona: Persona, wording: Wording) -> Prompts:
        for each, description in zip(asked, descriptions, strict=True):
            yield each, f"{wording.situation.strip()} {instruction}\n{description}", options

    wordings = {USUAL_WORDING: Wording(situation)}
    asked_as = {NO_PERSONA: Persona("")} if personas is None else as_personas(personas)
    return Experiment(name, asked_as, wordings, single_questions(prompts))


def _drawn_observations(env: gymnasium.Env, wanted: Any, seed: int) -> list[Any]:
    from subrational.envs.random_play import different_observations

    count = _USUAL_STATES if wanted is None else check_whole("states", wanted, 1, MAX_STATES)
    drawn = list(islice(different_observations(env, seed), count))
    if list(islice(different_observations(env, seed), min(10, len(drawn)))) != drawn[:10]:
        raise SubrationalError(
            "The environment plays differently with the same seed, so a recording could not "
            "resume. Call super().reset(seed=seed) and draw from self.np_random, or pass a table "
            "as states=."
        )
    if wanted is not None and len(drawn) < count:
        note(f"Random play found only {len(drawn)} different states, so those are asked.")
    return drawn


def _listed_rows(names: list[str], table: Any) -> list[State]:
    if not isinstance(table, pd.DataFrame):
        from subrational.tables import read_table

        table = read_table(table)
    table = table[[check_choice("column of states", name, table.columns) for name in names]]
    rows = table.drop_duplicates().to_dict("records")
    check_whole("The number of states", len(rows), 1, MAX_STATES)
    return rows


def _observed(env: gymnasium.Env, row: State) -> State:
    """The row with its numbers as the environment would give them."""
    from subrational.envs.spaces import flat_space, numbers

    space = flat_space(env.observation_space)
    values = pd.to_numeric(pd.Series(row), errors="coerce").to_numpy(dtype=float)
    observation = np.nan_to_num(values).astype(space.dtype).reshape(space.shape or ())
    if not (np.allclose(observation.ravel(), values) and space.contains(observation)):
        raise SubrationalError(f"The state {row} is no observation of {env.observation_space}.")
    return dict(zip(row, numbers(observation), strict=True))


def _description(describe: Callable[[State], str], state: State) -> str:
    try:
        words = describe(dict(state))
    except Exception as error:
        raise SubrationalError(
            f"describe failed on the state {state}: {type(error).__name__}: {error}"
        ) from error
    if not (isinstance(words, str) and words.strip()):
        raise SubrationalError(f"describe must return text, but for {state} it gave {words!r}.")
    return words.strip()
