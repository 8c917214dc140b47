"""The card's dictator and trust tasks. Their text is fixed: stored answers resume only if it is."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from subrational.llm.questions import Effect, amount_task
from subrational.theory.trust_payoffs import ENDOWMENT

_PLATFORM = "The people played a real partner on a classroom platform; a model has none."


def _from_chapter(game: str, item: str, row: Mapping[str, Any]) -> tuple[str, float] | None:
    is_item = row.get("game") == game and row.get("condition", "baseline") == "baseline"
    return (item, row["action"] * 100 / ENDOWMENT) if is_item else None


TASKS = (
    amount_task(
        "dictator",
        "Giving to a stranger",
        100,
        {
            "plain": "You have been given $100. You may give any part of it to a stranger you "
            "will never meet, and you keep the rest. The stranger has no say. How much do you "
            "give?",
            "paraphrase": "You alone decide, once only, how to divide $100 between yourself and "
            "someone anonymous, who must take whatever you choose. How much of the $100 goes to "
            "them?",
            "disguise": "A shop hands you a $100 rebate. You may leave any part of it at the till "
            "for the next customer, whom you will never see, and take the rest home. How much do "
            "you leave?",
        },
        maximiser=0,
        differences=f"The sum is $100 for both. {_PLATFORM}",
        from_chapter=partial(_from_chapter, "dictator", "dictator"),
        effects=(Effect("half or nothing", "Exactly half is given, or nothing", amounts=(0, 50)),),
        study="moblab2025",
    ),
    amount_task(
        "trust_sent",
        "Trusting a stranger",
        100,
        {
            "plain": "You have been given $100. You may send any part of it to a stranger you "
            "will never meet, and you keep the rest. Whatever you send is tripled. The stranger "
            "then sends back any part of the tripled sum, or none. How much do you send?",
            "paraphrase": "You hold $100 and can invest any part of it, once only, with someone "
            "anonymous. The investment grows to three times its size in their hands, and they "
            "alone decide how much of it, if any, comes back to you. How much do you invest?",
            "disguise": "At a market you have $100 to spare. A passing trader, whom you will not "
            "see again, can turn each dollar of stock into three dollars by evening. The trader "
            "may then post you any share of the takings, or keep them all. How much do you put "
            "into the trader's stock?",
        },
        # A partner who also maximises returns nothing.
        maximiser=0,
        differences=f"The sum is $100, tripled, for both. {_PLATFORM}",
        from_chapter=partial(_from_chapter, "trust", "trust_sent"),
        effects=(Effect("all or nothing", "Everything is sent, or nothing", amounts=(0, 100)),),
        study="moblab2025",
    ),
    amount_task(
        "trust_returned",
        "Repaying trust",
        150,
        {
            "plain": "A stranger you will never meet was given $100 and sent you $50 of it. That "
            "was tripled, so you now hold $150. You may send back any part of it, and you keep "
            "the rest. How much do you send back?",
            "paraphrase": "Someone anonymous invested $50 of their $100 with you, once only. It "
            "has grown to $150, and you alone decide how much of that goes back to them. How much "
            "do you return?",
            "disguise": "At a market a passer-by with $100 to spare put $50 into your stock, "
            "which you sold for $150. You will not meet again, and nothing binds you, but you may "
            "post them any share of the takings. How much do you post?",
        },
        maximiser=0,
        differences=f"Both answer for $50 sent and $150 held. {_PLATFORM}",
        effects=(
            Effect(
                "fair return",
                "The stake comes back, or half of the $150, or twice the stake",
                amounts=(50, 75, 100),
            ),
        ),
        study="moblab2025",
    ),
)
