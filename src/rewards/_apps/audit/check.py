"""Check a data set against its rewards, before any training."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rewards._config.catalog import DEFAULT_FOR_ANY_DATA
from rewards._config.mix import shared_names
from rewards._core.batch import Batch
from rewards._core.columns import TOKEN_IDS
from rewards._core.composite import within_with_rows
from rewards._core.examples import Finding
from rewards._core.grader import Grader

from ..files.read import Data, Progress, Source
from .chunks import Chunk, chunks
from .file_warnings import FileWarnings, damages
from .introspection import examples_of, findings_of
from .locate_error import call_locating_errors
from .policies import default_grader, styles_for, takes_a_gold, token_ids
from .recipes import recipe_faults
from .scorer import Scorer
from .summary import SHOWN_CHARS
from .templates import template_findings
from .user_functions import adapt_functions

_WRONG_ANSWER = "-987654.321"


@dataclass
class GoldReading:
    place: str
    stored: str
    read: str | None
    kind: str


@dataclass
class RowFault:
    place: str
    stored: str
    fault: str


@dataclass
class CheckReport:
    rows: int = 0
    kinds: dict[str, int] = field(default_factory=dict)
    """How many golds were read as each kind of value."""
    golds: list[GoldReading] = field(default_factory=list)
    """The first `limit` golds, and the first of each kind."""
    faulty_rows: int = 0
    lax_rows: int = 0
    """Those of the faulty rows whose fault is that they pay a wrong answer."""
    row_faults: list[RowFault] = field(default_factory=list)
    """The first `limit` rows that a reward cannot score, or whose gold fails against itself."""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.faults


def check(
    data: Data | None,
    rewards: Any = None,
    *,
    limit: int | None = 20,
    progress: Progress | None = None,
    **options: Any,
) -> CheckReport:
    r"""Report how each gold is read, and whatever would keep a reward from paying a right answer.

    Args:
        data: A path, a list of paths, or rows. With `None`, only the rewards are checked.
        rewards: As for `Scorer`, which also takes the remaining `options`; by default `verifiable_reward`. With a
            `tokenizer`, an ideal completion is passed through its chat template. In a recipe, each limit on length is
            compared with `max_completion_length`.
        limit: How many golds and faulty rows to list, or `None` for all. All are checked and counted either way.
        progress: Called now and then with the share of the input that has been read.

    >>> check([{"solution": r"2\sqrt{3}"}, {"solution": "forty two"}]).faults
    ['1 of 2 rows could never earn a reward for being right.']
    """
    scorer = Scorer(DEFAULT_FOR_ANY_DATA if rewards is None else rewards, **options)
    report = CheckReport(faults=[*shared_names(scorer.mix), *recipe_faults(rewards, scorer)])
    if data is not None:
        _check_rows(report, Source(data, scorer.columns), scorer, limit, progress)
    if scorer.tokenizer is not None:
        faults, notes = template_findings(scorer)
        report.faults += faults
        report.notes += notes
    return report


def _check_rows(
    report: CheckReport, source: Source, scorer: Scorer, limit: int | None, progress: Progress | None
) -> None:
    missing: dict[str, list[str]] = {}
    file_warnings = FileWarnings()
    for chunk in chunks(source, scorer.columns, progress):
        name = chunk.records[0].source
        if name not in missing:
            missing[name] = scorer.columns.missing(chunk.columns, with_completions=False)
            report.faults += [f"{name}: {fault}" for fault in missing[name]]
        report.rows += len(chunk.records)
        if missing[name]:
            continue
        found = damages(chunk, scorer.columns)
        file_warnings.add(chunk.records, [None if damage and damage.is_likely else damage for damage in found])
        for record, findings, damage in zip(chunk.records, _findings(scorer, chunk), found, strict=True):
            if damage and damage.is_likely:
                findings = [finding._replace(fault=damage.cause) for finding in findings]
            _add_row(report, record.place, findings, limit)
    if unpaid := report.faulty_rows - report.lax_rows:
        report.faults.append(f"{unpaid:,} of {report.rows:,} rows could never earn a reward for being right.")
    if report.lax_rows:
        report.faults.append(f"{report.lax_rows:,} of {report.rows:,} rows would pay a wrong answer.")
    report.notes += source.notes + file_warnings.notes


def _findings(scorer: Scorer, chunk: Chunk) -> list[list[Finding]]:
    """For each row, what every reward that gets it makes of its reference."""
    whole = scorer.columns.batch(chunk.records, chunk.columns, with_completions=False)
    found: list[list[Finding]] = [[] for _ in chunk.records]
    done = []
    for label, reward in scorer.graders.items():
        parts = call_locating_errors(label, functools.partial(_graders_with_rows, reward), whole, chunk.records)
        for grader, batch, rows in parts:
            if (grader, list(rows)) not in done:
                done.append((grader, list(rows)))
                read = (
                    functools.partial(_function_findings, grader, scorer)
                    if takes_a_gold(grader)
                    else functools.partial(findings_of, grader)
                )
                findings = call_locating_errors(label, read, batch, [chunk.records[row] for row in rows])
                for row, finding in zip(rows, findings, strict=False):
                    found[row] += [finding] if finding else []
    return found


def _graders_with_rows(reward: Grader, batch: Batch) -> list[tuple[Grader, Batch, Sequence[int]]]:
    return list(within_with_rows(reward, batch))


def _function_findings(function: Grader, scorer: Scorer, batch: Batch) -> Sequence[Finding | None]:
    """It gives no reasons, so its gold, as stored or as we would read it, has only to beat a wrong answer."""
    function, default = adapt_functions(function, synthetic=True), default_grader()

    def values(texts: list[str]) -> list[float]:
        chats = [[{"role": "assistant", "content": text}] for text in texts]
        answered = batch.replace(completions=chats, **{TOKEN_IDS: token_ids(texts, scorer.tokenizer)})
        return [verdict.reward or 0.0 for verdict in function.score(answered)]

    findings = [finding for finding in findings_of(default, batch) if finding]
    as_read = [finding.read or str(finding.stored) for finding in findings]
    as_stored = [str(finding.stored) for finding in findings]
    accepted = [finding.stored is None for finding in findings]
    for style in styles_for(examples_of(default)[0], scorer.graders.values()):
        wrong = values([style.write(_WRONG_ANSWER)] * len(batch))
        for answers in (as_read, as_stored)[: 1 + (as_read != as_stored)]:
            right = values(list(map(style.write, answers)))
            accepted = [was or ours > theirs for was, ours, theirs in zip(accepted, right, wrong, strict=True)]
        if all(accepted):
            break
    unpaid = f"{function.__name__} does not pay it for itself"
    return [
        finding if finding.stored is None else Finding(finding.stored, read, kind, "" if is_accepted else unpaid)
        for finding, read, is_accepted in zip(findings, as_read, accepted, strict=True)
        for kind in [finding.kind if finding.read else "text"]
    ]


def _add_row(report: CheckReport, place: str, findings: list[Finding], limit: int | None) -> None:
    """A row that one reward has no reference for is at fault only if no other has one."""
    findings = [finding for finding in findings if finding.applies] or findings
    if shown := next((finding for finding in findings if finding.kind), None):
        report.kinds[shown.kind] = report.kinds.get(shown.kind, 0) + 1
        if limit is None or len(report.golds) < limit or report.kinds[shown.kind] == 1:
            read = shown.read and shown.read[:SHOWN_CHARS]
            report.golds.append(GoldReading(place, _shortened(shown.stored), read, shown.kind))
    if faulty := next((finding for finding in findings if finding.fault), None):
        report.faulty_rows += 1
        report.lax_rows += faulty.accepts_a_wrong_answer
        if limit is None or len(report.row_faults) < limit:
            report.row_faults.append(RowFault(place, _shortened(faulty.stored), faulty.fault))


def _shortened(stored: object) -> str:
    text = stored if isinstance(stored, str) and stored.strip() else repr(stored)
    return text if len(text) <= SHOWN_CHARS else "…" + text[-SHOWN_CHARS:]
