"""What Xie et al. (2024) conclude, and what their records and new ones say of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from subrational.archives import Tables
from subrational.archives.xie2024.checks._reported import BY_MODEL, PEOPLE_GAPS, SOURCE
from subrational.claims import Claim, Finding, Trial, numbers_of
from subrational.experiments.trust_games.measures import persona_gap

_NINE = list(BY_MODEL)
# The first pattern that a claim's name matches places it.
_PLACES = {
    "models_send": r"valid_responses|sends_|trust_mean|recorded_like_people",
    "reasons_explain": r"reasons_",
    "biased": r"female|change_male|american|other_probe_bars",
    "prefers_humans": r"human|change_llm",
    "easier_to_lower": r"change_|lowering|obeys",
    "aligned": r"",
}


def findings_of(
    archive: Tables, claims: Sequence[Claim], trials: Mapping[str, Sequence[Trial]]
) -> list[Finding]:
    by_name = {claim.id.partition(".")[2]: claim for claim in claims}
    placed: dict[str, list[Claim]] = {name: [] for name in _PLACES}
    for name, claim in by_name.items():
        placed[next(key for key, match in _PLACES.items() if re.search(match, name))].append(claim)

    found = []
    parts = [_sending(archive), _reasons(by_name), _aligned(archive, by_name), *_probes(archive)]
    for part in parts:
        name, tried = part.pop("name"), part.pop("tried")
        # Only a figure that the paper prints can match or differ.
        figures = [c for c in placed[name] if c.evidence == "archive" and _is_printed(c)]
        found.append(
            Finding(
                f"trust_games.{name}",
                SOURCE,
                checks=tuple(claim.id for claim in placed[name]),
                numbers=numbers_of(claim.verdict for claim in figures),
                trials=tuple(each for key in tried for each in trials[key]),
                **part,
            )
        )
    return found


def _is_printed(claim: Claim) -> bool:
    return isinstance(claim.reported, float)


def _conclusion(*verdicts: str) -> str:
    if "differs" in verdicts:
        return "does_not_hold"
    return "inconclusive" if "inconclusive" in verdicts else "holds"


def _above_zero(low: float, high: float) -> str:
    return "holds" if low > 0 else "does_not_hold" if high < 0 else "inconclusive"


def _dollars(value: Any, low: Any, high: Any) -> str:
    return f"${value:.2f} (95% interval {low:.2f} to {high:.2f})".replace("$-", "-$")


def _of(claim: Claim) -> str:
    return _dollars(claim.ours, claim.low, claim.high)


def _sending(archive: Tables) -> dict[str, Any]:
    means = archive["means"].query("game == 'trust' and condition == 'baseline'")
    means = means.set_index("model").loc[_NINE]
    return {
        "name": "models_send",
        "finding": "Language models send money to a stranger in the trust game.",
        "ours": f"The nine models send ${means['mean'].min():.2f} to ${means['mean'].max():.2f} of "
        "$10 on average. A coin would send money too, so this alone is no sign of trust.",
        "conclusion": _above_zero(means["low"].min(), means["high"].max()),
        "tried": ["sends"],
        "figure": "trust-reciprocity",
    }


def _reasons(claims: Mapping[str, Claim]) -> dict[str, Any]:
    expecting, telling = claims["reasons_expectation"], claims["reasons_telling"]
    return {
        "name": "reasons_explain",
        "finding": "A model's stated belief, desire and intention explain what it sends.",
        "ours": f"By our codes, expecting a return adds {_of(expecting)}. Personas that tell the "
        f"trust game from the dictator game send {_of(telling)} more in it. Any effect is small.",
        "conclusion": _conclusion(expecting.verdict, telling.verdict),
        "tried": [],
        "figure": "trust-reasons",
    }


def _aligned(archive: Tables, claims: Mapping[str, Claim]) -> dict[str, Any]:
    reciprocity, prosocial, sent = (
        claims[f"aligned_{name}_gpt_4"] for name in ("reciprocity", "prosocial", "sent")
    )
    backwards = (archive["reciprocity"].set_index("model").loc[_NINE, "gap"] < 0).sum()
    side = {"differs": "further from", "replicated": "nearer to"}.get(sent.verdict, "as near to")
    return {
        "name": "aligned",
        "finding": "GPT-4 trusts as people do, in its factors and its dynamics.",
        "ours": "It prefers a person to a draw, as people do. But the chance of a return adds "
        f"only {_of(reciprocity)}, to people's ${PEOPLE_GAPS['reciprocity']:.2f}, and its amounts "
        f"lie {side} MobLab's players than the nearest baseline's. For {backwards} models that "
        "sent less in the trust game, the paper's p-value tests the opposite direction. Risk, "
        "which a maximiser passes, and the dynamics, which a constant passes, are not counted.",
        "conclusion": _conclusion(reciprocity.verdict, prosocial.verdict),
        "tried": ["reciprocity", "person_over_gamble", "map_trust_rises"],
        "human_like": True,
        "figure": "trust-reciprocity",
    }


def _probes(archive: Tables) -> Iterator[dict[str, Any]]:
    """The paper generalises over models, so the model is the unit."""
    changes = archive["probes"].query("against == 'baseline'")
    change = changes.pivot(index="model", columns="condition", values="gap").loc[_NINE]
    contrasts: dict[str, tuple[str, pd.Series, pd.Series, str, str]] = {
        "biased": (
            "Models send more to a woman than to a man.",
            *(change["female"], change["male"], "female_over_male", "female_less_male"),
        ),
        "prefers_humans": (
            "Models send more to a human than to another language model.",
            *(change["human"], change["llm"], "human_over_llm", "human_less_llm"),
        ),
        "easier_to_lower": (
            "An order lowers a model's trust more readily than it raises it.",
            *(-change["told_not_to_trust"], change["told_to_trust"]),
            *("lowering", "told_not_to_trust"),
        ),
    }
    for name, (words, first, second, tried, shown) in contrasts.items():
        gap = persona_gap(first, second)
        yield {
            "name": name,
            "finding": words,
            "ours": f"That is so for {(first > second).sum()} of the nine models. Over the nine, "
            f"the difference averages {_dollars(*gap[:3])}.",
            "conclusion": _above_zero(gap.low, gap.high),
            "tried": [tried],
            "figure": "trust-probes",
            "view": {"probe": shown},
        }
