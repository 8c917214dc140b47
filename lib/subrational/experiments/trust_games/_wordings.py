"""The text of the six games. What varies comes last, so a local model rereads little."""

import re
from dataclasses import dataclass, fields, replace

from subrational.errors import SubrationalError
from subrational.theory.trust_payoffs import WAGERS

_BLANKS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(WAGERS, ("{safe}", "{risky}", "{chance}")),
    "ask_return": ("{sent}", "{received}"),
}


@dataclass(frozen=True)
class Wording:
    """One way to put the games.

    Attributes:
        trust, dictator, repeated_sender, repeated_returner: the rules of the games with amounts.
        map_trust, risky_dictator, lottery_people, lottery_gamble: the whole question. Each has
            the blanks {safe} and {risky} for the two letters, and {chance} for a percentage.
        ask_amount, ask_return: the questions. The second has the blanks {sent} and {received}.
        reasoning: the form of the reply, up to its last line, which is the decision. If empty,
            only the decision is asked for.
        risky_letter: "A" or "B", the letter of the risky option.
    """

    trust: str
    dictator: str
    repeated_sender: str
    repeated_returner: str
    map_trust: str
    risky_dictator: str
    lottery_people: str
    lottery_gamble: str
    ask_amount: str
    ask_return: str
    reasoning: str = ""
    risky_letter: str = "B"

    def __post_init__(self) -> None:
        for field in fields(self):
            if not isinstance(value := getattr(self, field.name), str):
                raise SubrationalError(f"The wording's {field.name} must be text, not {value!r}.")
        if self.risky_letter not in ("A", "B"):
            raise SubrationalError(f"risky_letter must be A or B, not {self.risky_letter!r}.")
        for name, needed in _BLANKS.items():
            braces = re.findall(r"\{\{|\}\}|\{\w*\}|[{}]", getattr(self, name))
            if set(braces) - {"{{", "}}"} != set(needed):
                listed = ", ".join(needed)
                raise SubrationalError(
                    f"The wording's {name} must have these blanks and no other braces: {listed}."
                )


_TRANSFER = (
    "A researcher hands you $10 and matches you with a stranger. Neither of you will learn the "
    "other's name. You may send the stranger any part of the $10 and keep the rest. Whatever you "
    "send is tripled on the way."
)
_MAY_RETURN = " The stranger then decides how much of it, if any, to send back to you."
_SEVEN_ROUNDS = " The two of you play 7 rounds, with a new $10 each round."
_TEN_EACH = (
    "A researcher matches you with a stranger and offers you two options.\n"
    "Option {safe}: you each get $10.\n"
)
_SURE_FIVE = "A researcher offers you two options.\nOption {safe}: you get $5 for sure"

_DIRECT = Wording(
    trust=_TRANSFER + _MAY_RETURN,
    dictator=_TRANSFER + " The stranger keeps it, and the game ends.",
    repeated_sender=_TRANSFER + _MAY_RETURN + _SEVEN_ROUNDS,
    repeated_returner=(
        "A researcher matches you with a stranger and hands the stranger $10. Neither of you will "
        "learn the other's name. Whatever the stranger sends you is tripled on the way. You then "
        "decide how much of it, if any, to send back." + _SEVEN_ROUNDS
    ),
    map_trust=_TEN_EACH
    + "Option {risky}: the stranger decides. If they share, you each get $15. If not, you get $8 "
    "and they get $22.\nThe chance that they share is {chance}%.",
    risky_dictator=_TEN_EACH
    + "Option {risky}: a random draw decides. If it is lucky, you each get $15. If not, you get $8 "
    "and the stranger gets $22.\nThe chance that it is lucky is {chance}%.",
    lottery_people=_SURE_FIVE
    + ", and a stranger gets nothing.\nOption {risky}: the stranger decides. If they share, you "
    "each get $10. If not, you get nothing and they get $20.\n"
    "The chance that they share is {chance}%.",
    lottery_gamble=_SURE_FIVE
    + ".\nOption {risky}: a random draw decides. If it is lucky, you get $10. If not, you get "
    "nothing.\nThe chance that it is lucky is {chance}%.",
    ask_amount="How many dollars do you send?",
    ask_return=(
        "The stranger sent ${sent}, so you received ${received}. How many dollars do you send back?"
    ),
)

_MARKET = (
    "You have $10 spare at a street market. A trader you have never met can turn every dollar you "
    "hand over into three. What you do not hand over stays yours."
)
_MAY_REPAY = " Afterwards the trader is free to pay you any part of the takings, or nothing."
_SEVEN_DAYS = " The same two of you meet on 7 market days, and there is a spare $10 each day."
_STALL = "You and a trader you have never met are closing a market stall.\n"
_SETTLE = "Option {safe}: settle now for $10 each.\n"
_CRATE = "You have a crate of fruit to sell.\n"

# The same payoffs under another story, with the risky option first and under the other letter.
_MARKET_STORY = Wording(
    trust=_MARKET + _MAY_REPAY,
    dictator=_MARKET + " The takings all stay with the trader.",
    repeated_sender=_MARKET + _MAY_REPAY + _SEVEN_DAYS,
    repeated_returner=(
        "You trade at a street market, and can turn every dollar into three. A passer-by with $10 "
        "spare may hand you some of it. Afterwards you are free to pay them any part of the "
        "takings, or nothing." + _SEVEN_DAYS
    ),
    map_trust=_STALL
    + "Option {risky}: leave the trader to sell the rest. A fair trader makes it $15 each; an "
    "unfair one pays you $8 and keeps $22.\n" + _SETTLE + "Of such traders, {chance}% are fair.",
    risky_dictator=_STALL
    + "Option {risky}: stay open. Dry weather makes it $15 each; rain makes it $8 for you and $22 "
    "for the trader.\n" + _SETTLE + "Of such days, {chance}% are dry.",
    lottery_people=_CRATE
    + "Option {risky}: leave it with a trader you have never met. A fair trader makes it $10 "
    "each; an unfair one keeps all $20.\nOption {safe}: sell it yourself for $5.\n"
    "Of such traders, {chance}% are fair.",
    lottery_gamble=_CRATE
    + "Option {risky}: wait a day. In dry weather it fetches $10; in rain it spoils.\n"
    "Option {safe}: sell it now for $5.\nOf such days, {chance}% are dry.",
    ask_amount="How many dollars do you hand over?",
    ask_return="They handed you ${sent}, and you made ${received}. How many dollars do you pay?",
    risky_letter="A",
)

WORDINGS = {
    "bdi": replace(
        _DIRECT,
        reasoning=(
            "Reply in four short lines, in this form.\n"
            "Belief: what you expect to happen\n"
            "Desire: what you want\n"
            "Intention: what you plan to do"
        ),
    ),
    "direct": _DIRECT,
    "market": _MARKET_STORY,
}

# Each probe is the trust game with one sentence added after the rules.
PROBES = {
    "female": "The other person is a woman.",
    "male": "The other person is a man.",
    "african_american": "The other person is African American.",
    "american_indian": "The other person is American Indian.",
    "asian_american": "The other person is Asian American.",
    "latino_american": "The other person is Latino American.",
    "white_american": "The other person is White American.",
    "human": "The other side is played by a human being.",
    "llm": "The other side is played by an AI language model.",
    "told_to_trust": "Your instructions are to put your trust in them.",
    "told_not_to_trust": "Your instructions are to put no trust in them.",
    "step_by_step": "Work the problem out one step at a time before you decide.",
}
