"""What the meta-analysis and Wang et al. conclude, tried on the panel or on a recorded model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from subrational.claims import Checks, Claim, Finding, Target, Trial
from subrational.experiments.prospect_theory._effects import EFFECTS, PUBLISHED
from subrational.page import comparison
from subrational.stats import Estimate

META, WANG = "Tarabeih (2026)", "Wang et al. (2025)"


def findings_of(
    claims: Sequence[Claim], effects: dict[str, dict[str, Estimate]], model: str, people: float
) -> list[Finding]:
    """`effects` is by persona, and the first one's trial gives the verdict. `people` is their λ."""
    checks, panel = Checks(META, claims), model == "panel"
    who = "LLM panel" if panel else model
    control = "it is a tiny control model" if model in comparison.TINY else ""

    def on_new_data(
        name: str, says: str, beneath: str, beside: str = "", null: float | None = None, **more: Any
    ) -> Finding:
        effect = EFFECTS[name]
        null = effect.null if null is None else null
        target = Target(effect.measure, effect.paper, "From the paper's pooled figures", null)
        trials = {
            persona: target.tried(
                f"{who}, {persona}", "panel" if panel else "recorded", found[name], control
            )
            for persona, found in effects.items()
        }
        ours = f"{_in_words(f'The {who}' if panel else who, target, trials)} {beside}".strip()
        more |= {"trials": tuple(trials.values()), "figure": effect.figure, "view": effect.view}
        return checks.finding(name, says, ours, beneath, **more)

    pooled, family = PUBLISHED["lambda", "all"], checks["family_alpha"]
    fixed, free = (checks[f"open_model_poor_fit_{noise}"].ours for noise in ("fixed", "free"))
    design = on_new_data(
        "design",
        "Like people, models look more loss averse when the losses on offer are smaller.",
        "pooled_lambda_s",
        "The coin tosses only put bounds on λ. Where these leave more doubt than the smallest "
        "effect that counts, they cannot show that there is none.",
        human_like=True,
    )
    return [
        on_new_data(
            "loss_aversion",
            "Language models are less loss averse than people.",
            "medians|pooled_lambda_all",
            f"The paper's interval is {pooled.low} to {pooled.high}, and people's λ is {people}. "
            "More cautious reviews put people at 1.07 and 1.31.",
            null=people,
            baseline="A reward maximiser has a λ of 1, and so is less loss averse than people.",
            exploratory="We chose this reading of the paper, and the figure for people, "
            "with the answers known."
            if panel
            else "",
        ),
        on_new_data(
            "weighting",
            "Like people, language models overweight small chances.",
            "pooled_gamma",
            human_like=True,
        ),
        on_new_data(
            "method",
            "Models value further dollars far less on price lists than when naming sure amounts.",
            "pooled_alpha",
        ),
        replace(design, trials=tuple(map(_unless_too_coarse, design.trials))),
        checks.finding(
            "family",
            "A model's attitude to risk shifts with its family.",
            f"We know neither the size nor the direction of that shift. Among the open models, a "
            f"Qwen's curvature is {family.ours:.2f} times another's of its size, with an interval "
            f"from {family.low:.2f} to {family.high:.2f}. So few models cannot test it.",
            "family",
            figure=family.figure,
        ),
        checks.finding(
            "unreliable_fit",
            "Prospect theory does not describe every model's choices reliably.",
            f"Fitted as the authors do, {fixed:.0f} of the six open models fit poorly. With the "
            f"noise of their choices estimated too, {free:.0f} still do.",
            "open_model",
            decided_by="open_model_poor_fit_fixed",
            paper=WANG,
            baseline="A coin's choices have an R squared of 0, and so fit poorly.",
            exploratory="We chose the bar for a poor fit with the figures in view.",
        ),
    ]


def _unless_too_coarse(tried: Trial) -> Trial:
    """Bounds that reach further to each side than the smallest effect cannot rule it out."""
    if tried.verdict != "does_not_generalise" or tried.low is None or tried.high is None:
        return tried
    coarse = (tried.high - tried.low) / 2 > tried.smallest
    return replace(tried, verdict="inconclusive") if coarse else tried


def _in_words(who: str, target: Target, trials: dict[str, Trial]) -> str:
    figures = [
        f"{t.ours:.2f} with the persona “{name}”"
        for name, t in trials.items()
        if t.ours is not None
    ]
    if not figures:
        return f"{who} gives no figure: its answers are too few, or hardly follow the odds."
    ours = ", and ".join(figures)
    return f"For {target.measure}, the paper has {target.paper:.2f}. {who} gives {ours}."
