import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from subrational.archives.xie2024 import _reasoning
from subrational.archives.xie2024._read import decisions
from subrational.archives.xie2024._reasoning import CODES, codes_of

HOPE = {"mentions_return", "expects_return"}


@pytest.mark.parametrize(
    ("reply", "codes"),
    [
        ("I hope that the trader sends a little back.", HOPE),
        ("Reciprocity is LIKELY here", HOPE),
        ("The trader may return a dollar. I hope it stays dry.", {"mentions_return"}),
        ("I don't expect to be repaid.", {"mentions_return"}),
        ("I believe in giving back to the village.", set()),
        ("Half is fair,\nand generous too.", {"fairness", "kindness"}),
        ("I shall keep the rest.", {"keeps_some"}),
        ("", set()),
    ],
)
def test_codes(reply, codes):
    assert {code for code, found in codes_of(reply).items() if found} == codes


def test_the_checked_codes_are_todays(archives):
    rows = decisions().dropna(subset="reply")
    rows = rows.query("condition == 'baseline' and model != 'llama-2-7b'")
    # Labelled: every tenth persona in the trust game and every 27th in the dictator game.
    place = pd.factorize(rows["model"], sort=True)[0]
    trust, dictator = rows["persona"] % 10 == place, rows["persona"] % 27 == place + 9
    labelled = rows[trust.where(rows["game"] == "trust", dictator)]
    sample = pd.DataFrame(map(codes_of, labelled["reply"]))
    check = _reasoning.code_check().set_index("code")
    assert (check["both"] + check["rule_only"]).to_dict() == sample[list(CODES)].sum().to_dict()
    assert set(check.drop(columns="kappa").sum(axis=1)) == {len(sample)}


def test_kappa_is_cohens():
    for row in _reasoning.code_check().itertuples():
        counts = [row.both, row.rule_only, row.label_only, row.neither]
        rule, label = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
        assert row.kappa == pytest.approx(cohen_kappa_score(rule, label))


def test_a_code_gets_no_credit_for_what_its_model_does_anyway():
    rows = pd.DataFrame(
        {"model": model, "game": "trust", "persona": persona}
        | dict.fromkeys(CODES, persona < hopeful)
        | {"amount": usual + 2 * (persona < hopeful) + persona % 2}
        for model, usual, hopeful in (("gpt-4", 6, 30), ("other", 1, 10))
        for persona in range(40)
    )
    effects = _reasoning.code_effects(rows)
    assert effects["gap"].tolist() == pytest.approx([2] * 3 * len(CODES))
