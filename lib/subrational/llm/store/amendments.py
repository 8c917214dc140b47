"""Reads stored answers as their experiment now is, without rewriting a stored line."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from subrational.errors import SubrationalError
from subrational.llm.questions.declaration import SOMEONE, Design, Experiment, Persona, Question
from subrational.llm.questions.registry import belongs_to_book
from subrational.llm.questions.wording import Template, fits
from subrational.llm.store.format import Change, Record, Recorded, digest, population_of, slot_of
from subrational.llm.store.provenance import is_structured

# By `question_id`.
Changes = dict[str, Change]


def question_id(record: Recorded) -> str:
    """What all samples of one question share."""
    return digest(record.persona, record.wording, record.state, record.seat, record.prompt)[:16]


def amended(record: Record, changes: Changes) -> Record | None:
    """The record as it now reads, or None if it is left out."""
    if not (changes and isinstance(record, Recorded)):
        return record
    change = changes.get(question_id(record), {})
    if change.get("member_gone") or change.get("question_gone"):
        return None
    update: dict[str, Any] = {"traits": change.get("traits", record.traits)}
    if "options" in change:
        options, bounds = change["options"], change["bounds"]
        words = (word for word, action in record.options.items() if action == record.played)
        played = options.get(next(words, ""))
        if bounds and record.played is not None and bounds[0] <= record.played <= bounds[1]:
            played = record.played
        update |= {"options": options, "bounds": bounds, "played": played}
    return record.model_copy(update=update)


def merged(*layers: Changes) -> Changes:
    """Later changes override earlier ones, field by field."""
    changes: Changes = {}
    for key, change in (pair for layer in layers for pair in layer.items()):
        changes.setdefault(key, {}).update(change)
    return changes


def news(record: Recorded, earlier: Changes, now: Change) -> set[str]:
    """The fields of `now` that differ from how the record reads after the `earlier` changes."""
    before = {**vars(record), **earlier.get(question_id(record), {})}
    return {field for field, value in now.items() if before.get(field, False) != value}


def recodings(
    experiment: Experiment,
    records: Iterable[Record],
    earlier: Changes,
    design: Design | None = None,
) -> Changes:
    """What must change, beyond the `earlier` changes, for `records` to fit today's `experiment`.

    An edited prompt is a stop. Answers to a deleted wording, or to a state that a YAML game no
    longer lists, are left out. While a `design` is recorded the changes will last, so nothing is
    left out unless it would be in another coding than the rest.
    """
    if belongs_to_book(experiment.name):
        return {}
    present = _Present(experiment, design)
    changes: Changes = {}
    deleted, unknown, is_recoded = set[str](), set[str](), False
    is_form = all(isinstance(wording, Template) for wording in experiment.wordings.values())
    for record in records:
        if not isinstance(record, Recorded):
            continue
        key = question_id(record)
        if record.wording not in present.wordings:
            (deleted if record.own_wording is False else unknown).add(key)
        elif (question := present.question_of(record, is_form)) is None:
            (deleted if is_form else unknown).add(key)
        else:
            options = {word: float(action) for word, action in question.options.items()}
            bounds = question.bounds and (question.bounds[0], question.bounds[1])
            now = Change(options=options, bounds=bounds, question_gone=False)
            if differing := news(record, earlier, now):
                changes[key] = now
                is_recoded |= differing != {"question_gone"}
                # A schema or a model's logits could give only the answers that were legal then.
                was_free = record.kind == "reply" and not is_structured(record.request)
                if not was_free and record.options.keys() != options.keys():
                    raise _other_answers(experiment.name)
    if is_recoded:
        if unknown and not is_form:
            raise _other_answers(experiment.name)
        deleted |= unknown
    elif design:
        return changes
    return changes | {key: {"question_gone": True} for key in deleted}


def edited_text(model: str, asked: Question | Recorded, now: str = "") -> SubrationalError:
    """The stop for a changed question. Given a record, it shows where the text `now` departs."""
    was = asked.system + asked.prompt
    differing = (at for at, pair in enumerate(zip_longest(was, now)) if pair[0] != pair[1])
    start = max(0, next(differing, 0) - 20)
    shown = f": {was[start : start + 50]!r}, not {now[start : start + 50]!r}" if now else ""
    return SubrationalError(
        f"{model!r} was shown another text for the persona {asked.persona!r} and the wording "
        f"{asked.wording!r} at {dict(asked.state)}{shown}. Undo the change, give the changed "
        "persona or wording a new name, or store this recording apart with --name."
    )


def _other_answers(game: str) -> SubrationalError:
    return SubrationalError(
        f"{game} had other legal answers when it was recorded, and what is stored cannot be read "
        "by the new ones. Undo the change, or record again with another --name."
    )


class _Present:
    """The first question of each episode that an experiment now has, written when it is needed."""

    def __init__(self, experiment: Experiment, design: Design | None) -> None:
        self._experiment = experiment
        self._personas = {**experiment.personas, **(design.personas if design else {})}
        self.wordings = {**experiment.wordings, **(design.wordings if design else {})}
        self._written: dict[str, dict[str, list[Question]]] = {}

    def question_of(self, record: Recorded, is_form: bool) -> Question | None:
        """The question that `record` answers, or None if no episode begins in its state."""
        # Most experiments ask the same in every sample, so the first is tried first.
        for sample in (0,) if is_form else (0, record.sample):
            found = self._questions(record, sample).get(slot_of(record), [])
            for question in found:
                if fits(question.prompt, record.prompt) and (
                    population_of(record) or fits(question.system, record.system)
                ):
                    return question
        if found:
            now = (found[0].system + found[0].prompt).replace(SOMEONE, record.system)
            raise edited_text(record.model, record, now)
        # A YAML game may have lost the state and changed the prompt in one edit.
        if is_form and not self.wordings[record.wording].could_give(record.prompt):
            now = record.system + self.wordings[record.wording].prompt
            raise edited_text(record.model, record, now)
        return None

    def _questions(self, record: Recorded, sample: int) -> dict[str, list[Question]]:
        experiment, name, traits = self._experiment, record.persona, record.traits
        if (population := population_of(record)) is not None:
            name = population
            traits = {key: traits[key] for key in experiment.heeded_traits() if key in traits}
        persona = self._personas.get(record.persona, Persona(SOMEONE, traits))
        if (key := repr((name, persona, record.parameters, sample))) not in self._written:
            parameters = {**experiment.parameters, **record.parameters}
            parts = ({name: persona}, self.wordings, tuple(experiment.conditions))
            episodes = experiment.episodes(Design(*parts, parameters=parameters), sample)
            written = self._written[key] = {}
            for question in filter(None, (next(episode, None) for episode in episodes)):
                written.setdefault(slot_of(question), []).append(question)
        return self._written[key]
