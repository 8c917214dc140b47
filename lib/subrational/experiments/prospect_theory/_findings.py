"""What the meta-analysis and Wang et al. conclude, tried on the panel or on a recorded model."""

from collections.abc import Sequence
from typing import Any

from subrational.claims import Claim, Finding, Trial, numbers_of, trial
from subrational.experiments.prospect_theory._effects import EFFECTS, Contrast
from subrational.stats import Estimate

META, WANG = "Tarabeih (2026)", "Wang et al. (2025)"

_CHAPTER = "prospect_theory"
_CONTROL = "HuggingFaceTB/SmolLM2-"


def findings_of(
    claims: Sequence[Claim], effects: dict[str, dict[str, Estimate]], model: str
) -> list[Finding]:
    """`effects` is by persona, and the first persona's trial gives the verdict."""
    by_name = {claim.id.partition(".")[2]: claim for claim in claims}
    evidence = "panel" if model == "panel" else "recorded"
    who = "LLM panel" if model == "panel" else model

    def ids(*starts: str) -> tuple[str, ...]:
        return tuple(c.id for start in starts for n, c in by_name.items() if n.startswith(start))

    def on_new_data(name: str, words: str, checks: tuple[str, ...], **more: Any) -> Finding:
        effect = EFFECTS[name]
        trials = tuple(
            trial(
                f"{who}, {persona}",
                evidence,
                effect.measure,
                found[name],
                paper=effect.paper,
                null=effect.null,
                not_counted="a tiny control model." if model.startswith(_CONTROL) else "",
            )
            for persona, found in effects.items()
        )
        ours = _in_words(who, effect, dict(zip(effects, trials, strict=True)))
        place: dict[str, Any] = {"figure": effect.figure, "view": effect.view}
        return Finding(
            f"{_CHAPTER}.{name}", META, words, ours, checks, trials=trials, **place, **more
        )

    family = by_name["family_alpha"]
    poor = [by_name[f"open_model_poor_fit_{noise}"] for noise in ("fixed", "free")]
    return [
        on_new_data(
            "loss_aversion",
            "Like people, language models are loss averse.",
            ids("loss_averse", "below_people", "ordinary_lambda", "medians", "pooled_lambda_all"),
            human_like=True,
        ),
        on_new_data(
            "weighting",
            "Like people, language models overweight small chances.",
            ids("weights_probabilities", "ordinary_gamma", "pooled_gamma"),
            human_like=True,
        ),
        on_new_data(
            "method",
            "Models value further dollars far less on price lists than when naming sure amounts.",
            ids("method_", "ordinary_alpha", "pooled_alpha"),
        ),
        on_new_data(
            "design",
            "Like people, models look more loss averse when the losses on offer are smaller.",
            ids("design_", "pooled_lambda_s"),
            human_like=True,
        ),
        Finding(
            f"{_CHAPTER}.family",
            META,
            "A model's attitude to risk shifts with its family.",
            f"We know neither the size nor the direction of that shift. Among the open models, a "
            f"Qwen's curvature is {family.ours:.2f} times another's of its size, with an interval "
            f"from {family.low:.2f} to {family.high:.2f}. So few models cannot test it.",
            ids("family"),
            figure=family.figure,
            view=family.view,
        ),
        Finding(
            f"{_CHAPTER}.unreliable_fit",
            WANG,
            "Prospect theory does not describe every model's choices reliably.",
            f"Fitted as the authors do, {poor[0].ours:.0f} of the six open models fit poorly. With "
            f"the noise of their choices estimated too, {poor[1].ours:.0f} still do.",
            ids("open_model"),
            numbers=numbers_of(by_name[f"open_model_{n}"].verdict for n in ("parameters", "r2")),
            conclusion="holds" if poor[0].verdict == "reproduced" else "does_not_hold",
            figure=poor[0].figure,
        ),
    ]


def _in_words(who: str, effect: Contrast, trials: dict[str, Trial]) -> str:
    who = "The LLM panel" if who == "LLM panel" else who
    figures = [
        f"{t.ours:.2f} with the persona “{name}”"
        for name, t in trials.items()
        if t.ours is not None
    ]
    if not figures:
        return f"{who} gives no figure: its answers are too few, or hardly follow the odds."
    ours = ", and ".join(figures)
    return f"For {effect.measure}, the paper has {effect.paper:.2f}. {who} gives {ours}."
