"""Invented biographies, dealt from shuffled decks so that every trait is evenly spread."""

import random
from collections.abc import Sequence
from typing import TypeVar

from subrational.llm.questions import Persona

T = TypeVar("T")

_NAMES = {
    "woman": (
        "Amara Beatriz Carol Dalia Edith Farah Greta Hana Imani Joyce Keiko Lucia Maeve Nadia "
        "Odette Priya Rosa Svetlana Tamika Uma Valerie Wanda Ximena Yasmin Zoe Linh Noor"
    ),
    "man": (
        "Anders Bashir Curtis Diego Emeka Frank Giorgio Hiro Ivan Jamal Kwame Luis Mateo Nikhil "
        "Omar Patrick Quentin Ravi Stefan Tomas Ulises Vernon Wei Xavier Yusuf Zeke Dale"
    ),
}
_JOBS = (
    "bus driver, nurse, dairy farmer, tax accountant, electrician, hairdresser, history teacher, "
    "line cook, police officer, programmer, shop owner, social worker, warehouse packer, "
    "violinist, car dealer, pharmacist, cleaner, defence lawyer"
)
_PLACES = (
    "Detroit, rural Iowa, El Paso, Seattle, Atlanta, a small town in Maine, Miami, the Bronx, "
    "Anchorage, Fresno, a Denver suburb"
)
_HOUSEHOLDS = (
    "You live alone",
    "You share a home with your partner",
    "You look after an older relative",
    "You live with a large family",
    "You rent a room from a friend",
)
_FINANCES = ("money is tight", "you get by", "you are well off")
_TEMPERAMENTS = ("cautious", "generous", "competitive", "easygoing", "suspicious", "impulsive")
_AGES = range(24, 77)
_RETIREMENT = 67
_COUNT = 53


def generate_personas(seed: int = 0) -> dict[str, Persona]:
    """As many people as the paper has, keyed by first name in lower case. No two share a name."""
    names = [(name, gender) for gender, text in _NAMES.items() for name in text.split()]
    rng = random.Random(seed)

    def deal(deck: Sequence[T]) -> list[T]:
        # Only Random.random() is promised to be the same in every Python; shuffle() is not.
        def shuffled(cards: Sequence[T]) -> list[T]:
            return sorted(cards, key=lambda _: rng.random())

        return shuffled((shuffled(deck) * _COUNT)[:_COUNT])

    hands = zip(
        deal(names),
        deal(_AGES),
        deal(_JOBS.split(", ")),
        deal(_PLACES.split(", ")),
        deal(_HOUSEHOLDS),
        deal(_FINANCES),
        deal(_TEMPERAMENTS),
        strict=True,
    )
    personas = {}
    for (name, gender), age, job, place, household, finances, temperament in hands:
        work = f"retired {job}" if age >= _RETIREMENT else job
        article = "an" if work[0] in "aeiou" else "a"
        personas[name.lower()] = Persona(
            f"You are {name}, a {gender} of {age}, {article} {work} from {place}. "
            f"{household}, and {finances}. Friends call you {temperament}. "
            f"Speak as {name} would, in the first person.",
            {"age": age, "gender": gender, "job": job, "temperament": temperament},
        )
    return personas
