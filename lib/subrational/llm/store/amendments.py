"""Reads stored answers as their experiment now is, without rewriting a stored line."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from subrational.errors import SubrationalError
from subrational.llm._structured import is_structured
from subrational.llm.questions import SOMEONE, Design, Experiment, Persona, Question
from subrational.llm.store.format import Change, Record, Recorded, Reply, digest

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
        changes[key] = changes.get(key, Change()) | change
    return changes


def recodings(
    experiment: Experiment,
    records: Iterable[Record],
    earlier: Changes,
    design: Design | None = None,
) -> Changes:
    """What must change, beyond the `earlier` changes, for `records` to fit today's `experiment`.

    An edited prompt is a stop. A deleted wording is left out, unless a `design` is being recorded,
    whose changes will last. If a coding changed, so is every answer that no question matches.
    """
    present = _Present(experiment, design)
    changes: Changes = {}
    unmatched: dict[str, bool] = {}
    for record in records:
        if not isinstance(record, Recorded):
            continue
        key, question = question_id(record), present.question_of(record)
        if question is None:
            unmatched[key] = record.own_wording or record.wording in present.wordings
            continue
        change = earlier.get(key, {})
        if change.get("question_gone"):
            changes.setdefault(key, {})["question_gone"] = False
        stored = change.get("options", record.options), change.get("bounds", record.bounds)
        if stored != (question.options, question.bounds and tuple(question.bounds)):
            _check_can_be_recoded(record, question, present.has_rounds)
            options = {word: float(action) for word, action in question.options.items()}
            changes.setdefault(key, {}).update({"options": options, "bounds": question.bounds})
    recoded = any("options" in change for change in changes.values())
    for key, has_wording in unmatched.items():
        if recoded or not (has_wording or design):
            changes[key] = {"question_gone": True}
    return changes


def edited_text(model: str, question: Question, stored: str = "") -> SubrationalError:
    """The stop for a question that now reads otherwise than the `stored` text, if that is known."""
    text = question.system + question.prompt
    differing = (n for n, pair in enumerate(zip_longest(stored, text)) if pair[0] != pair[1])
    start = max(0, next(differing, 0) - 20)
    shown = f": {stored[start : start + 50]!r}, not {text[start : start + 50]!r}" if stored else ""
    return SubrationalError(
        f"{model!r} was shown another text for the persona {question.persona!r} and the wording "
        f"{question.wording!r} at {dict(question.state)}{shown}. Undo the change, give the changed "
        "persona or wording a new name, or store this recording apart with --name."
    )


def _check_can_be_recoded(record: Recorded, question: Question, has_rounds: bool) -> None:
    # A schema or a model's logits could give only the answers that were legal at the time.
    was_held = not isinstance(record, Reply) or is_structured(record.request)
    if has_rounds or (was_held and record.options.keys() != question.options.keys()):
        raise SubrationalError(
            f"{record.model!r} played {record.experiment} with other legal answers at "
            f"{record.state}. Undo the change, or record again with another --name."
        )


class _Present:
    """The first question of each episode that an experiment now has."""

    def __init__(self, experiment: Experiment, design: Design | None) -> None:
        self._experiment, self._opponent = experiment, design.opponent if design else None
        self._personas = {**experiment.personas, **(design.personas if design else {})}
        self._wordings = {**experiment.wordings, **(design.wordings if design else {})}
        self._has_traits = any(persona.traits for persona in experiment.personas.values())
        self._asked: dict[tuple[int, str], dict[str, list[Question]]] = {}
        self.wordings = set(self._wordings)
        self.has_rounds = False

    def question_of(self, record: Recorded) -> Question | None:
        """The question that `record` answers, or None if none is known to be it."""
        # Most experiments ask the same in every sample, so the first is tried first.
        for sample in (0, record.sample):
            found = self._questions(sample, record.parameters).get(_spot(record), [])
            own = [each for each in found if each.persona == record.persona]
            for each in own or found:
                if each.prompt == record.prompt and (not own or each.system == record.system):
                    return each
        # With an unknown persona, only a prompt that no persona changes is known to be edited.
        if own or (found and not self._has_traits and all(SOMEONE not in q.prompt for q in found)):
            now = own[0] if own else replace(found[0], persona=record.persona, system=record.system)
            raise edited_text(record.model, now, record.system + record.prompt)
        return None

    def _questions(self, sample: int, parameters: Mapping[str, Any]) -> dict[str, list[Question]]:
        if (key := (sample, json.dumps(parameters))) not in self._asked:
            experiment, asked = self._experiment, self._asked.setdefault(key, {})
            personas = self._personas | ({} if self._has_traits else {SOMEONE: Persona(SOMEONE)})
            parts = (personas, self._wordings, tuple(experiment.conditions), self._opponent)
            design = Design(*parts, {**experiment.parameters, **parameters})
            for episode in experiment.episodes(design, sample):
                with suppress(StopIteration):
                    question = next(episode)
                    asked.setdefault(_spot(question), []).append(question)
                    self.wordings.add(question.wording)
                    episode.send(question.any_action())
                    self.has_rounds = True
        return self._asked[key]


def _spot(asked: Question | Recorded) -> str:
    return digest(asked.wording, dict(asked.state), asked.seat)
