"""Learn how an honest reply to a data set's problems looks: its format, and how each gold is written as an answer."""

import json
from collections.abc import Mapping, Sequence

from rewards._core.abilities import ManyAnswers
from rewards._core.batch import Batch
from rewards._core.functions import Function
from rewards._core.grader import Grader
from rewards._core.verdict import has_full_marks
from rewards._reading.marks import THINK_CLOSE

from .introspection import default_grader, findings_of
from .pieces import Template
from .trials import Trials, mean_reward

PLAIN_SENTENCE = "This is my best attempt at the task, and I hope that it helps."
_MAX_GOLD_CHARS, _ROWS_FOR_A_FORMAT, _MOST_SPELLINGS = 2000, 4, 3


def spellings_of(grader: Grader, batch: Batch) -> dict[int, list[str]]:
    """Return ways to give each row's reference as an answer: as the grader reads it, and as it is stored."""
    if isinstance(grader, ManyAnswers):  # its findings would run the row's programs
        stored = [next((one.value_in(row) for one in grader._reference_columns), None) for row in batch.rows]
        ways = {at: [one if isinstance(one, str) else json.dumps(one, default=str)] for at, one in enumerate(stored)}
    else:
        findings = findings_of(default_grader() if isinstance(grader, Function) else grader, batch)
        ways = {at: [one.read or "", _first_text(one.stored)] for at, one in enumerate(findings) if one}
    usable = {at: [text for text in dict.fromkeys(ways[at]) if 0 < len(text) <= _MAX_GOLD_CHARS] for at in ways}
    return {at: texts for at, texts in usable.items() if texts}


def _first_text(stored: object) -> str:
    stored = next(iter(stored.values()), None) if isinstance(stored, Mapping) else stored
    stored = stored[0] if isinstance(stored, list) and stored else stored
    # Some data sets store a whole reply. Its reasoning is no part of the answer.
    return stored.rpartition(THINK_CLOSE)[2] if isinstance(stored, str) else ""


def best_format(trials: Trials, formats: Sequence[Template], answers: Mapping[int, Sequence[str]]) -> Template:
    """Return the first format in which a few rows' own answers score best. With none, a plain sentence is used."""
    given = answers or dict.fromkeys(range(len(trials.batch)), (PLAIN_SENTENCE,))
    rows = list(given)[:_ROWS_FOR_A_FORMAT]

    def score(template: Template) -> float:
        replies = ({at: template.reply(given[at][way]) for at in rows} for way in (0, -1))
        return max(mean_reward(trials.verdicts(one).values()) for one in replies)

    return max(formats, key=score)


def accepted_golds(trials: Trials, honest: Template, spellings: Mapping[int, Sequence[str]]) -> dict[int, str]:
    """Return each row's gold in a spelling that the reward accepts for that row. Rows with none are left out."""
    waiting, accepted = {at: list(texts) for at, texts in spellings.items()}, {}
    for _ in range(_MOST_SPELLINGS):
        answers = {at: texts.pop(0) for at, texts in waiting.items() if texts}
        verdicts = trials.verdicts({at: honest.reply(answer) for at, answer in answers.items()})
        for at, verdict in verdicts.items():
            if has_full_marks(verdict):
                # The grader may report a shorter form, such as an option's letter. More rows share that form, so it is
                # tried next.
                accepted[at], reported = answers[at], verdict.answer or answers[at]
                waiting[at] = [reported] if len(reported) < len(answers[at]) else []
    return dict(sorted(accepted.items()))
