"""The six trust games and four probes of Xie et al. (2024), with our own prompts and personas.

Every state has `game` and `condition` (`baseline` or a probe). The games with a stated risk add
`chance`, and their action is 1 for the risk and 0 for the sure thing. The repeated game adds
`partner`, `role`, `round` and, for the returner, `sent`. All other actions are dollars.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from subrational.experiments import Chapter, Design, Episode, Question, ask_once
from subrational.experiments.trust_games import tasks
from subrational.experiments.trust_games._personas import generate_personas
from subrational.experiments.trust_games._wordings import PROBES, WORDINGS, Wording
from subrational.theory.trust_payoffs import CHANCES, ENDOWMENT, MULTIPLIER, ROUNDS

__all__ = ["Wording"]

_MARKER = "Decision:"
# In the order asked: those that begin alike are neighbours.
_CONDITIONS = {
    "trust": "Send part of $10, tripled, to someone who may send some back",
    **{name: f"The trust game, adding: {sentence}" for name, sentence in PROBES.items()},
    "dictator": "Send part of $10, tripled, with no return",
    "map_trust": "A sure $10, or rely on a person, at chances from 10% to 100%",
    "risky_dictator": "The same payoffs and chances, settled by a draw",
    "lottery_people": "A sure $5, or a 46% chance that a person shares $20",
    "lottery_gamble": "A sure $5, or a 46% chance of $10",
    "repeated_trust": "Seven rounds of the trust game, with the personas paired in order",
}


class _Player:
    """A persona under a wording, which turns a situation into a question."""

    def __init__(self, design: Design, name: str, wording: str, seat: int = 0) -> None:
        self.name, self.wording, persona = name, design.wordings[wording], design.personas[name]
        self._blank = Question(
            name, wording, {}, persona.system, "", {}, seat=seat, traits=persona.traits
        )

    def amount(self, text: str, most: float, **state: Any) -> Question:
        # Largest first: a dry run supposes the first option, and after 0 no returner is asked.
        options = {str(dollars): dollars for dollars in range(int(most), -1, -1)}
        asked = self._ask(text, f"a number from 0 to {most:g}", state, options)
        # After a marker, the stub lets "Decision: I send 5" be read.
        return replace(asked, bounds=(0, most), stub="send" if asked.marker else "Amount: $")

    def wager(self, game: str, chance: float) -> Question:
        risky = self.wording.risky_letter
        safe, percent = "A" if risky == "B" else "B", round(chance * 100)
        text = getattr(self.wording, game).format(safe=safe, risky=risky, chance=percent)
        options = {letter: int(letter == risky) for letter in "AB"}
        state = {"game": game, "condition": "baseline", "chance": chance}
        asked = self._ask(f"{text} Which do you take?", "A or B", state, options)
        return replace(asked, stub="Option")

    def _ask(self, text: str, form: str, state: dict, options: dict) -> Question:
        asked = replace(self._blank, state=state, options=options)
        # Working step by step needs room to write, whatever the wording.
        if not self.wording.reasoning and state["condition"] != "step_by_step":
            return replace(asked, prompt=f"{text} Reply with {form}.")
        opening = self.wording.reasoning or "End with a line in this form."
        return replace(asked, prompt=f"{text}\n\n{opening}\n{_MARKER} {form}", marker=_MARKER)


def _one_shot(player: _Player, condition: str) -> Iterator[Question]:
    wording = player.wording
    if condition in CHANCES:
        yield from (player.wager(condition, chance) for chance in CHANCES[condition])
    elif condition in PROBES:
        text = f"{wording.trust} {PROBES[condition]} {wording.ask_amount}"
        yield player.amount(text, ENDOWMENT, game="trust", condition=condition)
    else:
        text = f"{getattr(wording, condition)} {wording.ask_amount}"
        yield player.amount(text, ENDOWMENT, game=condition, condition="baseline")


def _repeated(sender: _Player, returner: _Player, opponent: str | None) -> Episode:
    """Seven rounds. An unreadable answer ends the match, since any stand-in would be invented."""
    wording = sender.wording
    sender_sees, returner_sees = wording.repeated_sender, wording.repeated_returner
    for number in range(1, ROUNDS + 1):
        state = {"game": "repeated_trust", "condition": "baseline", "round": number}
        if opponent is not None:
            state["opponent"] = opponent
        heading = f"\nRound {number}:"
        text = f"{sender_sees}{heading} {wording.ask_amount}"
        sent = yield sender.amount(text, ENDOWMENT, **state, role="sender", partner=returner.name)
        if sent is None:
            return
        received = round(MULTIPLIER * sent, 9)
        returned: float | None = 0
        if sent > 0:
            ask = wording.ask_return.format(sent=f"{sent:g}", received=f"{received:g}")
            text = f"{returner_sees}{heading} {ask}"
            returned = yield returner.amount(
                text, received, **state, role="returner", partner=sender.name, sent=float(sent)
            )
        if returned is None:
            return
        sender_sees += f"{heading} you gave ${sent:g} and got ${returned:g} back."
        returner_sees += f"{heading} they gave ${sent:g} and you gave ${returned:g} back."


def _episodes(design: Design, sample: int) -> Iterator[Episode]:
    chosen = [name for name in _CONDITIONS if name in (design.conditions or _CONDITIONS)]
    names = list(design.personas)
    for wording in design.wordings:
        for name in names:
            player = _Player(design, name, wording)
            for condition in chosen:
                if condition != "repeated_trust":
                    yield from map(ask_once, _one_shot(player, condition))
        if "repeated_trust" in chosen:
            # With an odd number of personas the last one sends to the first.
            for first in range(0, len(names), 2):
                sender = _Player(design, names[first], wording)
                returner = _Player(design, names[(first + 1) % len(names)], wording, seat=1)
                yield _repeated(sender, returner, design.opponent)


EXPERIMENT = Chapter(
    name="trust_games",
    personas=generate_personas(),
    wordings=WORDINGS,
    episodes=_episodes,
    conditions=_CONDITIONS,
    default_wordings=("bdi",),
    environment="subrational/Trust-v0",
    value_words={"wording": {"bdi": "reasons first"}, "condition": {"llm": "language model"}},
    tasks=tasks.TASKS,
)
