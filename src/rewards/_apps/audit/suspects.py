"""Find suspect golds: problems on which most samples agree on an answer that is not the gold."""

import pickle
from array import array
from collections.abc import Sequence
from typing import IO

import numpy as np

from rewards._core.batch import Batch
from rewards._engines.signal import UNGRADED, Array

from ..files.records import Record
from .correctness import Outcome
from .estimates import count_votes
from .summary import Suspect, shown

_QUESTION_CHARS = 300


class WrongAnswers:
    """Keeps what the report would show of each wrong answer, in a temporary file.

    Any wrong answer may turn out to win its problem's vote, which is known only once all of the data has been read.
    Keeping the texts on disk bounds the memory that this takes.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q")

    def add(
        self, samples: Sequence[Record], problems: Sequence[int], batch: Batch, outcomes: Sequence[Outcome | None]
    ) -> None:
        """Record a chunk's wrong answers. Each sample gets an offset in the file, or -1 if it gave no wrong answer."""
        written: dict[tuple[int, str], int] = {}
        for at, outcome in enumerate(outcomes):
            if outcome is None or outcome.is_right or not outcome.vote_key:
                self._offsets.append(-1)
                continue
            if (key := (problems[at], outcome.vote_key)) not in written:
                written[key] = self._file.tell()
                gold, answer = shown(outcome.verdict.gold or batch.row(at).get("solution")), outcome.verdict.answer
                pickle.dump((samples[at].place, batch.question(at)[:_QUESTION_CHARS], gold, shown(answer)), self._file)
            self._offsets.append(written[key])

    def suspects(self, problems: Array, scores: Array, limit: int | None) -> tuple[int, list[Suspect]]:
        """Return the number of suspect golds, and the `limit` most unanimous of them.

        A gold is suspect if more than half of the problem's samples, and at least two, give the same wrong answer.
        The samples of all training steps vote together.
        """
        rows = np.flatnonzero(scores["right"] != UNGRADED)
        problem, is_right = np.unique(problems[rows], return_inverse=True)[1], scores["right"][rows]
        votes = count_votes(problem, scores["vote_key"][rows], is_right)
        samples, right = np.bincount(problem)[votes.problem], np.bincount(problem, is_right)[votes.problem]
        found = np.flatnonzero((votes.right == 0) & (votes.cast > 1) & (2 * votes.cast > samples))
        order = np.lexsort((votes.first[found], -votes.cast[found], right[found], -(votes.cast / samples)[found]))
        listed = []
        for at in found[order][:limit]:
            self._file.seek(self._offsets[rows[votes.first[at]]])
            place, question, gold, answer = pickle.load(self._file)
            listed.append(Suspect(place, question, gold, answer, int(votes.cast[at]), int(right[at]), int(samples[at])))
        return len(found), listed
