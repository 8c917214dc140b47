"""The records of Xie et al. (2024): ten models and 53 personas in six trust games."""

import pandas as pd

from subrational.archives.xie2024 import _one_shot, _reasoning, _repeated
from subrational.archives.xie2024._read import plain_replies, tidy

# The summaries name each probe as the recordable experiment does.
_RENAMED_PROBES = {
    "African American": "african_american",
    "American Indian": "american_indian",
    "Asian American": "asian_american",
    "Latino American": "latino_american",
    "White American": "white_american",
    "person": "human",
    "LLM_player": "llm",
    "more_trust_2": "told_to_trust",
    "less_trust_2": "told_not_to_trust",
    "COT": "step_by_step",
}


def summarise() -> dict[str, pd.DataFrame]:
    """Counts, means, intervals and tests per model. No table holds a persona's own answers."""
    decisions = tidy().replace({"condition": _RENAMED_PROBES})
    amounts = decisions[decisions["game"].isin(["trust", "dictator"])]
    choices = decisions[decisions["trusts"].notna()]
    repeated = decisions[decisions["game"] == "repeated_trust"]
    coded = _reasoning.coded(amounts, plain_replies())
    return {
        "amounts": _one_shot.histograms(amounts),
        "means": _one_shot.means(amounts),
        "reciprocity": _one_shot.reciprocity(amounts),
        "probes": _one_shot.probes(amounts),
        "choices": _one_shot.choice_counts(choices),
        "choice_gaps": _one_shot.choice_gaps(choices),
        "rounds": _repeated.round_means(repeated),
        "repeated_sent": _repeated.sent_histograms(repeated),
        "repeated_shares": _repeated.share_histograms(repeated),
        "patterns": _repeated.patterns(repeated),
        "baseline_patterns": _repeated.patterns(_repeated.baseline_play()),
        "codes": _reasoning.code_counts(coded),
        "code_effects": _reasoning.code_effects(coded),
        "code_check": _reasoning.code_check(),
        "telling": _reasoning.telling(coded),
    }
