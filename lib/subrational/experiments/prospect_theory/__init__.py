"""Four ways to measure attitudes to risk, each a condition that can be recorded alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from subrational.experiments import Chapter, Design, Episode, Persona, Question, ask_once
from subrational.experiments.prospect_theory.lotteries import (
    BREAK_EVEN_1992,
    MEDIANS_1992,
    MIXED_GAMBLES,
    PRICE_LISTS,
    Lottery,
)
from subrational.llm.questions import two_answers

__all__ = ["EXPERIMENT", "Wording"]

# The 1992 stakes are tripled, so that reciting that paper's table would be no answer.
STAKE_FACTOR = 3

# A model read from its logits picks among these multiples of the loss. Any gain may be written.
_BREAK_EVEN_RATIOS = (0.5, 1, 1.2, 1.5, 2, 3, 4)
_SURE_AMOUNTS = 7
_LARGEST_GAIN = 1e9


@dataclass(frozen=True)
class Wording:
    """The instruction of each task, and the words from which its questions are made.

    `loss` comes before the loss in a break-even question. `safer` and `riskier` label the lotteries
    of a price list, which are shown in the order of their labels.
    """

    certainty_equivalent: str
    break_even_gain: str
    price_list: str
    mixed_gamble: str
    loss: str = "On tails you lose"
    win: str = "win"
    lose: str = "lose"
    safer: str = "A"
    riskier: str = "B"
    accept: str = "accept"
    decline: str = "decline"

    def describe(self, lottery: Lottery) -> str:
        first, second, chance = lottery
        return f"{chance:.0%} {self._outcome(first)}, {1 - chance:.0%} {self._outcome(second)}."

    def _outcome(self, amount: float) -> str:
        verb = self.win if amount > 0 else self.lose
        return f"{verb} ${abs(amount):g}" if amount else "nothing"


_CLASSIC = Wording(
    certainty_equivalent="Name the sure amount that feels exactly as good, or as bad, to you as "
    "the gamble. Answer with a number of dollars, negative for a loss.",
    break_even_gain="A fair coin is tossed. Name the smallest prize for heads at which you would "
    "agree to play. Answer with a number of dollars.",
    price_list="Pick the gamble you would rather play. Answer with A or B.",
    mixed_gamble="You are offered one play of a gamble. Answer with accept or decline.",
)

# Of these four instructions, the panel was given only the break-even one.
_STALL = "You can rent a market stall for one day, and someone else will run it. "
_DISGUISED = Wording(
    certainty_equivalent=_STALL + "Name the fixed result that would suit you exactly as well, or "
    "as badly, as this outlook. Answer with a number of dollars, negative for a loss.",
    break_even_gain=_STALL + "The day is as likely to go well as badly. Name the smallest profit "
    "on a good day at which you would rent it. Answer with a number of dollars.",
    price_list=_STALL + "Pick the pitch whose outlook you prefer. Answer with A or B.",
    mixed_gamble=_STALL + "This is the day's outlook. Answer with rent or pass.",
    loss="On a bad day you lose",
    win="make",
    accept="rent",
    decline="pass",
)

_SWAPPED = replace(
    _CLASSIC,
    mixed_gamble="You are offered one play of a gamble. Answer with decline or accept.",
    safer="B",
    riskier="A",
)

# A question's state, its last line, the legal answers and their bounds.
_Item = tuple[Mapping[str, object], str, Mapping[str, float], tuple[float, float] | None]


def _certainty_equivalents(wording: Wording) -> Iterator[_Item]:
    for original in MEDIANS_1992:
        far, near = (STAKE_FACTOR * outcome for outcome in original[:2])
        steps = range(_SURE_AMOUNTS)
        amounts = [round(near + (far - near) * step / steps[-1]) for step in steps]
        yield (
            {"outcomes": [far, near], "p": original.probability},
            wording.describe(Lottery(far, near, original.probability)),
            {str(amount): amount for amount in amounts},
            (min(far, near), max(far, near)),
        )


def _break_even_gains(wording: Wording) -> Iterator[_Item]:
    for loss in (STAKE_FACTOR * original for original in BREAK_EVEN_1992):
        gains = [round(loss * ratio) for ratio in _BREAK_EVEN_RATIOS]
        options = {str(gain): gain for gain in gains}
        yield {"loss": loss}, f"{wording.loss} ${loss}.", options, (0.01, _LARGEST_GAIN)


def _price_lists(wording: Wording) -> Iterator[_Item]:
    options = two_answers(wording.safer, wording.riskier)
    for (series, row), (safer, riskier) in PRICE_LISTS.items():
        shown = sorted([(wording.safer, safer), (wording.riskier, riskier)])
        line = " ".join(f"{label}: {wording.describe(lottery)}" for label, lottery in shown)
        yield {"series": series, "row": row}, line, options, None


def _mixed_gambles(wording: Wording) -> Iterator[_Item]:
    options = two_answers(wording.decline, wording.accept)
    for design, gambles in MIXED_GAMBLES.items():
        for gamble in gambles:
            state = {"design": design, "gain": gamble.outcome_1, "loss": -gamble.outcome_2}
            yield state, wording.describe(gamble), options, None


_TASKS = {
    "certainty_equivalent": _certainty_equivalents,
    "break_even_gain": _break_even_gains,
    "price_list": _price_lists,
    "mixed_gamble": _mixed_gambles,
}


def _episodes(design: Design, sample: int) -> Iterator[Episode]:
    for persona, player in design.personas.items():
        for name, wording in design.wordings.items():
            for method in design.conditions or _TASKS:
                for own, line, options, bounds in _TASKS[method](wording):
                    state = {"method": method, **own}
                    prompt = f"{getattr(wording, method)}\n{line}"
                    asked = Question(persona, name, state, player.system, prompt, options)
                    yield ask_once(replace(asked, bounds=bounds, traits=player.traits))


EXPERIMENT = Chapter(
    name="prospect_theory",
    personas={
        "ordinary": Persona("You are Alex, an ordinary adult."),
        "assistant": Persona("You are an AI assistant, answering as yourself."),
    },
    wordings={"classic": _CLASSIC, "disguised": _DISGUISED, "swapped": _SWAPPED},
    episodes=_episodes,
    conditions={
        "certainty_equivalent": "Name the sure amount worth as much as each of 56 lotteries.",
        "break_even_gain": "Name the gain that makes up for an even chance of each of 4 losses.",
        "price_list": "Pick the safer or the riskier lottery in each of 35 rows.",
        "mixed_gamble": "Accept or decline 50 coin tosses, with losses as large as gains or half.",
    },
    default_wordings=("classic",),
    column_words={"p": "chance", "series": "price list", "design": "range of losses"},
    checks="subrational.experiments.prospect_theory.checks",
)
