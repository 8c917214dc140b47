"""Turns a Gymnasium environment into questions: one for each persona and state."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import gymnasium
import numpy as np
import pandas as pd

from subrational.errors import SubrationalError, SubrationalWarning, check_choice, check_whole
from subrational.llm.questions._declaration import USUAL_WORDING, Experiment, Persona
from subrational.llm.questions._one_shot import Prompts, single_questions
from subrational.llm.questions._registry import check_own_name
from subrational.llm.store.format import RESERVED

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
    from subrational.envs.spaces import check_spaces

    check_spaces(env)
    check_own_name(name)
    if not (isinstance(situation, str) and situation.strip()):
        raise SubrationalError(f"situation must be the rules in words, not {situation!r}.")
    options = _checked_answers(answers, int(env.action_space.n))  # type: ignore[attr-defined]
    names = _state_names(env, state)
    if taken := RESERVED.intersection(names):
        raise SubrationalError(f"The answers have their own column {min(taken)!r}. Rename yours.")
    if isinstance(states, pd.DataFrame | str | os.PathLike):
        asked = _listed_states(env, names, states)
    else:
        asked = _drawn_states(env, names, states, check_whole("seed", seed))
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
    return Experiment(name, _checked_personas(personas), wordings, single_questions(prompts))


def _checked_answers(answers: Any, actions: int) -> dict[str, float]:
    if not (isinstance(answers, Mapping) and all(isinstance(word, str) for word in answers)):
        raise SubrationalError("answers must give each word's action, as {'hold': 0, 'sell': 1}.")
    if len({word.strip().casefold() for word in answers} - {""}) < len(answers):
        raise SubrationalError("Each word of answers must differ from the rest, whatever its case.")
    options: dict[str, float] = {
        word.strip(): check_whole(f"The action of {word!r}", action, 0, actions - 1)
        for word, action in answers.items()
    }
    if len(set(options.values())) < 2:
        raise SubrationalError("answers needs words for at least two different actions.")
    return options


def _checked_personas(personas: Any) -> dict[str, Persona]:
    if personas is None:
        return {"none": Persona("")}
    pairs = personas.items() if isinstance(personas, Mapping) else ()
    if not (pairs and all(isinstance(a, str) and isinstance(b, str | Persona) for a, b in pairs)):
        raise SubrationalError("personas must give names and texts, as {'calm': 'You are calm.'}.")
    return {name: Persona(each) if isinstance(each, str) else each for name, each in pairs}


def _state_names(env: gymnasium.Env, state: Sequence[str] | None) -> list[str]:
    from subrational.envs.spaces import checked_names, exact_rules

    rules = exact_rules(env)
    if rules is None:
        return checked_names(env, state)
    own = list(rules.state_of(0))
    if state is not None and set([state] if isinstance(state, str) else state) != set(own):
        raise SubrationalError(f"This game names its own states, {own}. Leave out state=.")
    return own


def _drawn_states(env: gymnasium.Env, names: list[str], wanted: Any, seed: int) -> list[State]:
    from subrational.envs.random_play import different_observations
    from subrational.envs.spaces import exact_rules

    count = _USUAL_STATES if wanted is None else check_whole("states", wanted, 1, MAX_STATES)
    drawn = list(islice(different_observations(env, seed), count))
    if list(islice(different_observations(env, seed), min(10, len(drawn)))) != drawn[:10]:
        raise SubrationalError(
            "The environment plays differently with the same seed, so a recording could not "
            "resume. Call super().reset(seed=seed) and draw from self.np_random, or pass a table "
            "as states=."
        )
    if wanted is not None and len(drawn) < count:
        message = f"Random play found only {len(drawn)} different states, so those are asked."
        warnings.warn(message, SubrationalWarning, stacklevel=3)
    if rules := exact_rules(env):
        return [rules.state_of(place) for (place,) in drawn]
    return [dict(zip(names, row, strict=True)) for row in drawn]


def _listed_states(env: gymnasium.Env, names: list[str], table: Any) -> list[State]:
    from subrational.envs.spaces import exact_rules, flat_space, numbers

    if not isinstance(table, pd.DataFrame):
        from subrational.tables import read_table

        table = read_table(table)
    table = table[[check_choice("column of states", name, table.columns) for name in names]]
    table = table.drop_duplicates()
    check_whole("The number of states", len(table), 1, MAX_STATES)
    if rules := exact_rules(env):
        return [rules.state_of(rules.observe(row)) for row in table.to_dict("records")]
    space = flat_space(env.observation_space)
    listed = []
    for row in table.to_dict("records"):
        values = pd.to_numeric(pd.Series(row), errors="coerce").to_numpy(dtype=float)
        observation = np.nan_to_num(values).astype(space.dtype).reshape(space.shape or ())
        if not (np.allclose(observation.ravel(), values) and space.contains(observation)):
            raise SubrationalError(f"The state {row} is no observation of {env.observation_space}.")
        listed.append(dict(zip(names, numbers(observation), strict=True)))
    return listed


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
