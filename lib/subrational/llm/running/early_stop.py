"""Stops a recording whose first replies give no answers, before the rest are paid for."""

from subrational.llm._reading import ANSWERED, CUT_OFF
from subrational.llm._reports import excerpt
from subrational.llm._structured import is_structured
from subrational.llm.running.lookup import is_turned_away
from subrational.llm.running.report import IncompleteError
from subrational.llm.store.format import Recorded, Reply

FIRST_REPLIES = 20
FEWEST_READ = 3
FIRST_EMPTY = 5
_SHOWN = 5


class FirstReplies:
    """Watches one run. A recording that is past its first replies goes on when it is run again."""

    def __init__(self, stored: int) -> None:
        self._is_new = stored < FIRST_REPLIES
        self._read = 0
        self._unread: list[tuple[Reply, str]] = []

    def note(self, record: Recorded, outcome: str) -> IncompleteError | None:
        """The error to stop with, if this reply is the last straw."""
        if is_turned_away(record) or self._read + len(self._unread) >= FIRST_REPLIES:
            return None
        if outcome == ANSWERED or not isinstance(record, Reply):
            self._read += 1
        else:
            self._unread.append((record, outcome))
        seen = self._read + len(self._unread)
        if seen == FIRST_EMPTY and not self._read and all(map(_only_thinks, self._unread)):
            return self._only_thoughts()
        if seen == FIRST_REPLIES and self._is_new and self._read < FEWEST_READ:
            return self._nearly_all_unread()
        return None

    def _only_thoughts(self) -> IncompleteError:
        remedy = (
            "The model used up its tokens while thinking. Raise the limit, under a new --name."
            if self._mostly_cut_off()
            else "The server put all the text in `reasoning_content`, which is never read as an "
            "answer. Turn off its reasoning parser, or the model's thinking."
        )
        thought = self._unread[0][0].reasoning or ""
        return IncompleteError(
            f"Stopped early: the first {FIRST_EMPTY} replies hold reasoning and no content, as in "
            f"{excerpt(thought)}. {remedy}"
        )

    def _nearly_all_unread(self) -> IncompleteError:
        examples = dict.fromkeys(
            f"  {outcome.replace('_', ' ')}: {excerpt(reply.reply or reply.refusal or '')}"
            for reply, outcome in self._unread
        )
        remedy = "Give other spellings with --prompts."
        if self._mostly_cut_off():
            remedy = "Raise the token limit, under a new --name."
        if self._unread[0][0].server and not is_structured(self._unread[0][0].request):
            remedy += " Or add --structured, under a new --name."
        return IncompleteError(
            "\n".join(
                [
                    f"Stopped early: {len(self._unread)} of the first {FIRST_REPLIES} replies "
                    "gave no answer that could be read.",
                    *list(examples)[:_SHOWN],
                    f"They are stored. {remedy} To go on regardless, run the same command again.",
                ]
            )
        )

    def _mostly_cut_off(self) -> bool:
        return 2 * sum(outcome == CUT_OFF for _, outcome in self._unread) > len(self._unread)


def _only_thinks(unread: tuple[Reply, str]) -> bool:
    return bool(unread[0].reasoning) and not unread[0].reply.strip()
