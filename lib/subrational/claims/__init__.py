"""The rules that give a paper's results their verdicts. `experiments.ledger` gathers them."""

from subrational.claims._findings import Checks, Finding, Target, Trial
from subrational.claims._rules import Claim, Judge
