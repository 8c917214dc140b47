"""Keeps a reply's last declaration, unless what comes before or after it speaks against it."""

import re
from collections.abc import Sequence

from subrational.llm._reading import phrases as p
from subrational.llm._reading.answers import STAND_IN_PREFIX, LegalAnswers
from subrational.llm._reading.grammar import (
    CONCLUDING,
    GIVING_A_REASON,
    Clause,
    Grammar,
    Kind,
    Sentence,
)

_FIRM = (Kind.LABELLED, Kind.STATED, Kind.BARE)
_LONGEST_HEADING = 400
_AGAINST = frozenset({"but", "however", "但", "但是"})
# A clause, after the number of its sentence.
_Placed = Sequence[tuple[int, Clause]]


def verdict(sentences: Sequence[Sentence], grammar: Grammar) -> float | None:
    """The action that a reply settles on, or None if there is any doubt."""
    clauses = [(at, clause) for at, each in enumerate(sentences) for clause in each.clauses]
    declared = [place for place, (_, clause) in enumerate(clauses) if clause.kind]
    # A label outranks the options weighed on the way to it, and a choice outranks advice.
    for kinds in ((Kind.LABELLED,), _FIRM, (Kind.ADVISED, Kind.ALOOF)):
        if ranked := [place for place in declared if clauses[place][1].kind in kinds]:
            break
    else:
        return None
    place = ranked[-1]
    at, chosen = clauses[place]
    if chosen.action is None or _is_preceded_by_doubt(chosen, at, clauses[:place], sentences):
        return None
    later = clauses[place + 1 :]
    if chosen.kind not in _FIRM and not _has_the_last_word(chosen, at, clauses, later):
        return None
    answers = grammar.answers
    if any(
        each.is_labelled and _names_another(each, chosen, answers) for each in sentences[at + 1 :]
    ):
        return None
    if _is_turned_from(chosen, at, later, sentences):
        return None
    turned, sentence = False, at
    for where, clause in later:
        turned = (turned and where == sentence) or _turns(clause)
        sentence = where
        if _speaks_against(clause, chosen, turned, answers):
            return None
    return chosen.action


def _is_preceded_by_doubt(
    chosen: Clause, at: int, earlier: _Placed, sentences: Sequence[Sentence]
) -> bool:
    rivals = [
        (where, each)
        for where, each in earlier
        if each.kind not in (None, Kind.STRAY) and each.action != chosen.action
    ]
    if chosen.kind is Kind.LABELLED:
        # Two different answers side by side contradict each other. Further apart, the last wins.
        return any(
            where == at
            or (
                where == at - 1
                and each.kind is Kind.LABELLED
                and _label(sentences[where]) == _label(sentences[at])
            )
            or ((where, at) == (0, 1) and each.kind is Kind.BARE and sentences[0].is_one_clause)
            for where, each in rivals
        )
    if any(_says_the_opposite(each, chosen) for _, each in earlier):
        return True
    if chosen.kind is Kind.STATED:
        headings = sum(each.kind is Kind.BARE for _, each in earlier) > 1
        passed_over = (Kind.ADVISED, Kind.BARE) if headings else (Kind.ADVISED,)
        return any(
            each.kind not in passed_over and not _is_heading(each, where, sentences)
            for where, each in rivals
        )
    # A lone number after other text may be the end of a sum, or of a line that was broken.
    is_sum = _is_number(chosen) and at and chosen.text == chosen.answer and not chosen.joint
    return bool(rivals) or bool(is_sum and sentences[at - 1].text[-1] not in ".!?")


def _label(sentence: Sentence) -> str:
    return sentence.text.partition(":")[0].lower()


def _is_heading(clause: Clause, where: int, sentences: Sequence[Sentence]) -> bool:
    return (
        clause.kind is Kind.ALOOF and f"{clause.text}:" in sentences[where].text[:_LONGEST_HEADING]
    )


def _has_the_last_word(chosen: Clause, at: int, clauses: _Placed, later: _Placed) -> bool:
    """Advice is the reply's answer only if nothing but its reason follows."""
    if any(where > at or _turns(each) or each.joint in CONCLUDING | {";"} for where, each in later):
        return False
    if any(
        p.FIRST_PERSON.search(each.text) and each.joint not in GIVING_A_REASON for _, each in later
    ):
        return False
    concedes = any(p.CONCESSION.search(f"{each.joint} {each.text}") for _, each in clauses)
    return chosen.kind is Kind.ADVISED or not (at or concedes)


def _names_another(sentence: Sentence, chosen: Clause, answers: LegalAnswers) -> bool:
    first = sentence.clauses[0].text if sentence.clauses else ""
    return any(action != chosen.action for action, _ in answers.mentions(first))


def _is_turned_from(chosen: Clause, at: int, later: _Placed, sentences: Sequence[Sentence]) -> bool:
    """Whether a "but" is aimed at the answer itself, and not at one of the reasons for it."""
    if not later:
        return False
    if chosen.answer.lower() == p.WAIT and _is_not_waiting(chosen, at, later, sentences):
        return True
    if chosen.answer.lower() == p.RIGHT and _opens_a_thought(chosen, later[0][1]):
        return True
    if chosen.kind is Kind.BARE and at:
        return any(_turns(each) for _, each in later)
    if chosen.is_wish and any(not c.kind and re.match(r"I\b(?! want)", c.text) for _, c in later):
        return True
    same = [each for where, each in later if where == at]
    if same and p.HEDGE.search(same[0].text) and same[0].joint not in GIVING_A_REASON:
        return True
    ends_in_a_delay = len(later) == 1 and p.NOT_NOW.fullmatch(later[0][1].text)
    if ends_in_a_delay and p.DEED.fullmatch(chosen.answer):
        return True
    if (chosen.is_tentative or chosen.answer.lower() in p.INTERJECTIONS) and any(map(_turns, same)):
        return True
    following = sentences[at + 1] if at + 1 < len(sentences) else None
    return bool(following and p.TURN.fullmatch(following.text))


def _is_not_waiting(chosen: Clause, at: int, later: _Placed, sentences: Sequence[Sentence]) -> bool:
    """Whether "wait" is an exclamation, as in "Wait, I want it now", or is not kept to."""
    rest = " ".join(each.text for each in sentences[at:])
    where, following = later[0]
    goes_on = where == at and following.joint not in GIVING_A_REASON | {"so"}
    if chosen.kind is Kind.BARE and goes_on and not p.PATIENCE.search(rest):
        return True
    is_unsure = chosen.kind is Kind.BARE or chosen.is_tentative
    return bool(p.GIVING_IN.search(rest) or (is_unsure and p.IMPATIENCE.search(rest)))


def _opens_a_thought(chosen: Clause, after: Clause) -> bool:
    """Whether a bare "right" means "okay" and is no direction, as in "Right, I'll go left"."""
    goes_on = after.joint in CONCLUDING or (after.joint == "," and p.FIRST_PERSON.match(after.text))
    is_idiom = chosen.text.lower() == "right then"
    return chosen.kind is Kind.BARE and bool(is_idiom or goes_on or p.MUSING.match(after.text))


def _turns(clause: Clause) -> bool:
    return clause.joint in _AGAINST or bool(p.TURN.fullmatch(clause.text))


def _speaks_against(clause: Clause, chosen: Clause, turned: bool, answers: LegalAnswers) -> bool:
    if clause.kind:
        return clause.action != chosen.action
    if p.RETRACTION.search(clause.text) or _says_the_opposite(clause, chosen):
        return True
    text = clause.text
    if p.LONE_NO.fullmatch(text) and not _is_one_of(chosen, p.NO_WORDS):
        return True
    if _chooses_again(clause, chosen, answers) or _names_another_sum(clause, chosen):
        return True
    own = bool(p.FIRST_PERSON.search(text))
    supposed = clause.is_hedged or bool(p.SUPPOSING.search(f"{clause.joint} {text}"))
    # "Left" usually marks a fact ("$3 is left"), but not where it is one of the answers.
    verbs = {verb.lower() for verb in p.STATES_A_FACT.findall(text)}
    negation, fact = p.NEGATION.search(text), bool(verbs - ({"left"} & answers.words.keys()))
    favours = bool(p.FAVOURS.search(text)) and not re.search(r"\bthan\b", text)
    about_the_rest = bool(p.ABOUT_WHAT_IS_LEFT.search(text))
    for action, found in answers.mentions(text):
        negated = negation is not None and negation.start() < found.start()
        if action == chosen.action:
            against = negated and own and not supposed and not _is_number(chosen)
        elif negated or action is None:
            against = False
        elif _is_number(chosen):
            is_a_choice = (own or favours or turned) and not about_the_rest
            against = is_a_choice and not supposed
        else:
            against = favours or not (supposed or fact) or (turned and not supposed)
        if against:
            return True
    return False


def _chooses_again(clause: Clause, chosen: Clause, answers: LegalAnswers) -> bool:
    found = p.ANOTHER_CHOICE.match(clause.text)
    if not found or clause.is_hedged or (found["taking"] and chosen.answer.lower() in p.YES_WORDS):
        return False
    return all(action != chosen.action for action, _ in answers.mentions(clause.text))


def _names_another_sum(clause: Clause, chosen: Clause) -> bool:
    if not chosen.is_tentative or _is_number(chosen) or not p.THE_CASE_AT_HAND.search(clause.text):
        return False
    supposed, actual = (set(re.findall(r"\d+", each.text)) for each in (chosen, clause))
    return bool(supposed and actual and supposed.isdisjoint(actual))


def _is_one_of(chosen: Clause, words: frozenset[str]) -> bool:
    return any(chosen.answer.lower().startswith(each.removesuffix("e")) for each in words)


def _says_the_opposite(clause: Clause, chosen: Clause) -> bool:
    if _is_one_of(chosen, p.YES_WORDS):
        alike, opposite = p.SAYS_YES, p.SAYS_NO
    elif _is_one_of(chosen, p.NO_WORDS):
        alike, opposite = p.SAYS_NO, p.SAYS_YES
    else:
        return bool(p.LONE_NO.fullmatch(clause.text) and clause.joint)
    found = opposite.search(clause.text) or alike.search(clause.text)
    if found is None or clause.is_hedged:
        return False
    before = clause.text[: found.start()]
    is_subject = not before and "ing" in found[0] and p.STATES_A_FACT.search(clause.text)
    if is_subject or p.SUPPOSING.search(before):
        return False
    if p.NEGATION.search(before):
        return found.re is alike and bool(p.FIRST_PERSON.search(before))
    return found.re is opposite


def _is_number(clause: Clause) -> bool:
    return any(map(str.isdigit, clause.answer)) and not clause.answer.startswith(STAND_IN_PREFIX)
