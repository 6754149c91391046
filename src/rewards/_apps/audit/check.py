"""Check a data set against its rewards, before any training."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rewards._config.catalog import DEFAULT_FOR_ANY_DATA
from rewards._config.mix import shared_names
from rewards._config.registry import registry
from rewards._core.abilities import HasLengthLimit, RunsPrograms
from rewards._core.batch import Batch
from rewards._core.composite import parts_of, within, within_with_rows
from rewards._core.examples import Finding
from rewards._core.grader import Grader
from rewards._engines.correctness import takes_a_gold
from rewards._engines.judge.grader import AsksAJudge
from rewards._runtime.loading import loading
from rewards.remote import Remote

from ..files.read import Data, Progress, Source
from .bugs import reporting_bugs
from .calling import adapt_functions, as_chats, call_locating_errors
from .chunks import Chunk, chunks
from .columns import token_ids
from .file_warnings import FileWarnings, damages
from .introspection import default_grader, examples_of, findings_of
from .policies import formats_for
from .scorer import Scorer
from .summary import SHOWN_CHARS
from .templates import template_findings

_WRONG_ANSWER = "-987654.321"
_ROWS_TRIED = 5
_GOLD_IN_WORDS = (
    "the gold is in words, and was read as maths. For a short answer, pass `--reward qa`, or in mixed data put it in a "
    "`golden_answers` column. A longer one needs a judge"
)
_LENGTH_LIMIT = "max_completion_length"


@dataclass
class GoldReading:
    """How a reward reads one row's gold.

    Attributes:
        place: The file and row, as in `train.jsonl:7`.
        stored: The gold as the data holds it, shortened if it is long. It is empty if the row has none.
        read: The gold as the reward parsed it, or `None` if it is unreadable.
        kind: The kind of value, such as `number` or `expression`.
    """

    place: str
    stored: str
    read: str | None
    kind: str


@dataclass
class RowFault:
    """A row that is unfit for training: its location, its gold as stored, and what is wrong with it."""

    place: str
    stored: str
    fault: str


@dataclass
class CheckReport:
    """What `check` found: how the golds are read, which rows are unfit for training, and what must be fixed.

    `golds` and `kinds` show how the rewards read the data. `row_faults` names rows on which no correct answer can
    score, or on which a wrong one does. `ok` is true if there are no `faults`. `rewards check --json` prints these
    fields.
    """

    rows: int = 0
    kinds: dict[str, int] = field(default_factory=dict)
    """How many golds were read as each kind of value."""
    golds: list[GoldReading] = field(default_factory=list)
    """The first `limit` golds, and the first of each kind."""
    faulty_rows: int = 0
    lax_rows: int = 0
    """How many of the faulty rows accept a wrong answer. The other faulty rows accept no correct answer."""
    row_faults: list[RowFault] = field(default_factory=list)
    """The first `limit` faulty rows, such as those whose gold is unreadable or is rejected as an answer."""
    faults: list[str] = field(default_factory=list)
    """One message for each problem that must be fixed before training."""
    notes: list[str] = field(default_factory=list)
    """Warnings that do not make the check fail."""

    @property
    def ok(self) -> bool:
        """Whether no fault was found."""
        return not self.faults


def check(
    data: Data | None,
    rewards: Any = None,
    *,
    limit: int | None = 20,
    progress: Progress | None = None,
    **options: Any,
) -> CheckReport:
    r"""Report how each gold is read, and anything that would keep a correct answer from scoring.

    Args:
        data: A path, a list of paths, or rows. With `None`, only the rewards are checked.
        rewards: The rewards, in any form that `Scorer` takes. The default is `verifiable_reward`. If this is a recipe,
            each length reward's limit is compared with the recipe's `max_completion_length`.
        limit: How many golds and faulty rows to list, or `None` for all. All are checked and counted either way.
        progress: Called periodically with the fraction of the input that has been read.
        **options: Passed to `Scorer`. With a `tokenizer`, ideal completions are also passed through its chat template,
            to find rewards that the template keeps from scoring.

    Returns:
        A `CheckReport`. Its `faults` describe what was found, and `ok` is true if there are none.

    >>> check([{"solution": r"2\sqrt{3}"}, {"solution": "forty two"}]).faults
    ['1 of 2 rows could never earn a reward for being right.']
    """
    scorer = Scorer(DEFAULT_FOR_ANY_DATA if rewards is None else rewards, **options)
    report = CheckReport(faults=[*shared_names(scorer.mix), *_recipe_faults(rewards, scorer)])
    with reporting_bugs() as bugs:
        if data is not None:
            _check_rows(report, Source(data, scorer.columns), scorer, limit, progress)
        if scorer.tokenizer is not None:
            faults, notes = template_findings(scorer)
            report.faults += faults
            report.notes += notes
    report.faults += bugs
    return report


def _recipe_faults(recipe: Any, scorer: Scorer) -> list[str]:
    """Return a message for each reward whose length limit conflicts with the recipe's `max_completion_length`.

    `recipe` is the `rewards` argument of `check`, in any of its forms. If it states no such limit, there are no faults.
    """
    if isinstance(recipe, (str, os.PathLike)) and recipe not in registry():
        with loading:
            from rewards._config.yaml_file import load

        recipe = load(os.fspath(recipe))
    limit = recipe.get(_LENGTH_LIMIT) if isinstance(recipe, Mapping) else getattr(recipe, _LENGTH_LIMIT, None)
    if not isinstance(limit, (int, float)):
        return []
    return [
        f"{label}: `{_LENGTH_LIMIT}` is {limit:.0f}, but {conflict}."
        for label, grader in scorer.graders.items()
        for inner in within(grader)
        if isinstance(inner, HasLengthLimit) and (conflict := inner.length_limit_conflict(int(limit)))
    ]


def _check_rows(
    report: CheckReport, source: Source, scorer: Scorer, limit: int | None, progress: Progress | None
) -> None:
    """Check every row of the data and add the results to `report`. A file that lacks a column is only counted."""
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
        rows = zip(chunk.records, _findings(scorer, chunk), damages(chunk, scorer.columns), strict=True)
        for record, findings, damage in rows:
            if damage and damage.is_likely:
                findings = [finding._replace(fault=damage.cause) for finding in findings]
            elif damage:
                file_warnings.note(record.place, damage.cause)
            if _add_row(report, record.place, findings, limit).startswith("unreadable: it is prose"):
                file_warnings.note(record.place, _GOLD_IN_WORDS)
    if unwinnable := report.faulty_rows - report.lax_rows:
        report.faults.append(f"{unwinnable:,} of {report.rows:,} rows could never earn a reward for being right.")
    if report.lax_rows:
        report.faults.append(f"{report.lax_rows:,} of {report.rows:,} rows would accept a wrong answer.")
    report.notes += source.notes + file_warnings.notes


def _findings(scorer: Scorer, chunk: Chunk) -> list[list[Finding]]:
    """Return a list for each row, with a finding from each grader that reads that row's reference."""
    whole = scorer.columns.batch(chunk.records, chunk.columns, with_completions=False)
    found: list[list[Finding]] = [[] for _ in chunk.records]
    done = []  # a grader may occur twice, as when a length reward uses the mix's correctness reward
    for label, reward in scorer.graders.items():
        parts = call_locating_errors(label, functools.partial(_graders_with_rows, reward), whole, chunk.records)
        for grader, batch, rows in parts:
            if (grader, list(rows)) in done:
                continue
            done.append((grader, list(rows)))
            if takes_a_gold(grader):
                read = functools.partial(_function_findings, grader, scorer)
            else:
                read = functools.partial(_tried_findings, grader, scorer)
            findings = call_locating_errors(label, read, batch, [chunk.records[row] for row in rows])
            for row, finding in zip(rows, findings, strict=False):
                if finding:
                    found[row].append(finding)
    return found


def _graders_with_rows(reward: Grader, batch: Batch) -> list[tuple[Grader, Batch, Sequence[int]]]:
    return list(within_with_rows(reward, batch))


def _tried_findings(grader: Grader, scorer: Scorer, batch: Batch) -> Sequence[Finding | None]:
    """Return how the grader reads each reference. It also grades a few replies, so that a bug in `grade` shows.

    The replies give the first rows' own golds. Rewards that run programs or send requests get none.
    """
    findings = findings_of(grader, batch)
    if parts_of(grader) or isinstance(grader, (RunsPrograms, AsksAJudge, Remote)):
        return findings
    golds = {at: one.read or _WRONG_ANSWER for at, one in enumerate(findings) if one and not one.fault}
    rows = list(golds if findings else range(len(batch)))[:_ROWS_TRIED]
    style = formats_for(grader.example or examples_of(default_grader())[0], [grader])[-1]
    texts = [style.reply(golds.get(at, _WRONG_ANSWER)) for at in rows]
    if texts:
        grader.score(_answered(batch.select(rows), texts, scorer))
    return findings


def _answered(batch: Batch, texts: list[str], scorer: Scorer) -> Batch:
    return batch.replace(completions=as_chats(texts), completion_ids=token_ids(texts, scorer.tokenizer))


def _function_findings(function: Grader, scorer: Scorer, batch: Batch) -> Sequence[Finding | None]:
    """Check each row's gold against a user's function, which gives scores but does not say how it reads a gold.

    A row passes if its gold, given as the answer, scores higher than a wrong answer in at least one reply format. The
    gold is tried both as stored and as the default reward reads it.
    """
    function, default = adapt_functions(function, synthetic=True), default_grader()

    def values(texts: list[str]) -> list[float]:
        return [verdict.reward or 0.0 for verdict in function.score(_answered(batch, texts, scorer))]

    findings = [finding for finding in findings_of(default, batch) if finding]
    as_read = [finding.read or str(finding.stored) for finding in findings]
    as_stored = [str(finding.stored) for finding in findings]
    accepted = [finding.stored is None for finding in findings]
    spellings = [as_read] if as_read == as_stored else [as_read, as_stored]
    for style in formats_for(examples_of(default)[0], scorer.graders.values()):
        wrong = values([style.reply(_WRONG_ANSWER)] * len(batch))
        for answers in spellings:
            right = values(list(map(style.reply, answers)))
            accepted = [earlier or high > low for earlier, high, low in zip(accepted, right, wrong, strict=True)]
        if all(accepted):
            break
    checked = []
    for finding, read, is_accepted in zip(findings, as_read, accepted, strict=True):
        kind = finding.kind if finding.read else "text"
        fault = "" if is_accepted else f"{function.__name__} scores the gold no higher than a wrong answer"
        checked.append(finding if finding.stored is None else Finding(finding.stored, read, kind, fault))
    return checked


def _add_row(report: CheckReport, place: str, findings: list[Finding], limit: int | None) -> str:
    """Add one row's findings to the report, and return its fault, which is empty if it has none.

    In mixed data, a row has a reference for only some of the rewards. A missing reference is therefore a fault only if
    it is missing for all of them.
    """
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
    return faulty.fault if faulty else ""


def _shortened(stored: object) -> str:
    """Return a gold as text for the report. A long one keeps its end, where a worked solution has its answer."""
    cells = stored if isinstance(stored, list) else [stored]  # a reward may read several columns
    if all(cell is None for cell in cells):
        return ""
    text = stored if isinstance(stored, str) else repr(stored)
    return text if len(text) <= SHOWN_CHARS else "…" + text[-SHOWN_CHARS:]
