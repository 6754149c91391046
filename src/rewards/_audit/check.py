"""Check a data set against its rewards, before any training."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._mix import Chosen
from ..accuracy import AccuracyReward
from ..code import TEST_COLUMNS, get_code_reward
from .batches import Batch, batches
from .policies import Style, styles_for, token_ids
from .read import Data, InputError, Record, Source
from .scorer import Scorer, facts_of, is_ours, unwrapped
from .summary import SHOWN_CHARS
from .templates import template_findings

_KIND_NAMES = {
    "Number": "number", "Symbol": "letter", "Quantity": "with a unit", "Numeral": "numeral in a base",
    "Ratio": "ratio or time", "Bracketed": "tuple or interval", "Matrix": "matrix", "Several": "list or set",
    "SetOperation": "range", "SetBuilder": "range", "Relation": "equation or inequality", "Named": "named value",
    "Words": "words", "Choice": "choice", "Unparsed": "text to match as written",
}  # fmt: skip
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
    row_faults: list[RowFault] = field(default_factory=list)
    """The first `limit` rows that a reward cannot score, or whose gold fails against itself."""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.faults


def check(
    data: Data,
    rewards: Any = None,
    *,
    limit: int | None = 20,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> CheckReport:
    r"""Report how each gold is read, and whatever would keep a reward from paying a right answer.

    Args:
        data: A path, a list of paths, or rows.
        rewards: As for `Scorer`, which also takes the remaining `options`. With a `tokenizer`, an ideal completion
            is passed through its chat template.
        limit: How many golds and faulty rows to list, or `None` for all. All are checked and counted either way.
        progress: Called now and then with the share of the input that has been read.

    >>> check([{"solution": r"2\sqrt{3}"}, {"solution": "forty two"}]).faults
    ['1 of 2 rows could never earn a reward for being right.']
    """
    scorer, report = Scorer(rewards, **options), CheckReport()
    source = Source(data, scorer.gold_column)
    missing: dict[str, list[str]] = {}
    for batch in batches(source.records(progress), scorer):
        name = batch.records[0].source
        if name not in missing:
            missing[name] = scorer.missing_columns(batch.columns, with_completions=False)
            report.faults += [f"{name}: {fault}" for fault in missing[name]]
        report.rows += len(batch.records)
        if not missing[name]:
            _check_rows(scorer, batch, report, limit)
    if not report.rows:
        raise InputError(f"{', '.join(map(str, source.paths)) or 'The data'}: there are no rows.")
    if report.faulty_rows:
        report.faults.append(
            f"{report.faulty_rows:,} of {report.rows:,} rows could never earn a reward for being right."
        )
    if scorer.tokenizer is not None:
        faults, report.notes = template_findings(scorer)
        report.faults += faults
    return report


def _check_rows(scorer: Scorer, batch: Batch, report: CheckReport, limit: int | None) -> None:
    completion = scorer.completion_column(batch.columns)
    blanks = [record._replace(row={**record.row, completion: ""}) for record in batch.records]
    keywords = scorer.keywords(blanks, batch.columns)
    faults: dict[int, RowFault] = {}
    shown = False
    for chosen in scorer.mix:
        if TEST_COLUMNS in facts_of(chosen.reward).needs:
            for row, suite in enumerate(get_code_reward(name=chosen.label).suites(keywords, len(blanks))):
                if isinstance(suite, str):
                    faults.setdefault(row, RowFault(blanks[row].place, "", suite))
        elif (stored := _golds_for(chosen, keywords)) is not None:
            readings = [_reading(chosen, record, gold) for record, gold in zip(blanks, stored, strict=True)]
            for reading, _ in readings if not shown else ():
                report.kinds[reading.kind] = report.kinds.get(reading.kind, 0) + 1
                if limit is None or len(report.golds) < limit or report.kinds[reading.kind] == 1:
                    report.golds.append(reading)
            shown = True
            pays = _pays_its_own_golds(scorer, chosen, keywords, [form for _, form in readings])
            for row, (reading, form) in enumerate(readings):
                if reading.read is None or not pays[row]:
                    fault = (
                        f"unreadable: {form}" if reading.read is None else f"{chosen.label} does not pay it for itself"
                    )
                    faults.setdefault(row, RowFault(reading.place, reading.stored, fault))
    report.faulty_rows += len(faults)
    report.row_faults += [faults[row] for row in sorted(faults)][
        : None if limit is None else limit - len(report.row_faults)
    ]


def _golds_for(chosen: Chosen, keywords: dict[str, Any]) -> list[Any] | None:
    """The column that a reward takes its golds from, if it takes any."""
    own = getattr(unwrapped(chosen.reward), "column", None) if is_ours(chosen.reward) else None
    needed = [need.split("|")[0] for need in facts_of(chosen.reward).needs]
    return next((keywords[name] for name in needed if name in ("solution", "answer", own)), None)


def _reading(chosen: Chosen, record: Record, stored: Any) -> tuple[GoldReading, str]:
    """How a gold is read, and an answer that should match it or else why there is none."""
    from .._math.gold import read_gold
    from .._math.reading import read

    reward = unwrapped(chosen.reward)
    gold = read_gold(stored, reward.gold_lists if isinstance(reward, AccuracyReward) else None)
    text = repr(stored) if not isinstance(stored, str) or not stored.strip() else stored
    text = text if len(text) <= SHOWN_CHARS else "…" + text[-SHOWN_CHARS:]
    if gold.fault:
        return GoldReading(record.place, text, None, "unreadable"), gold.fault
    kind = _KIND_NAMES.get(type(read(gold.forms[0])).__name__, "expression")
    return GoldReading(record.place, text, " | ".join(gold.forms)[:SHOWN_CHARS], kind), gold.forms[0]


def _pays_its_own_golds(scorer: Scorer, chosen: Chosen, keywords: dict[str, Any], answers: list[str]) -> list[bool]:
    ends = "".join(getattr(unwrapped(chosen.reward), "reasoning_delimiters", None) or ())
    boxed = Style("<think>\n", f"\n</think>{ends}\n<answer>\n", "\n</answer>")

    def scores(style: Style, values: list[str]) -> Any:
        texts = [style.honest(value) for value in values]
        chats = [[{"role": "assistant", "content": text}] for text in texts]
        ids = [[0]] * len(texts) if is_ours(chosen.reward) else token_ids(texts, scorer.tokenizer)
        return scorer.call(chosen, {**keywords, "completions": chats, "completion_ids": ids}, made_up=True)

    if is_ours(chosen.reward):
        return [reason == "correct" for reason in scores(boxed, answers).logged["reason"]]
    # Someone else's reward gives no reasons, so a right answer has only to beat a wrong one in some format.
    pays = [False] * len(answers)
    for style in (boxed, *styles_for(scorer.mix)):
        pairs = zip(scores(style, answers).values, scores(style, [_WRONG_ANSWER] * len(answers)).values, strict=True)
        pays = [paid or (right or 0.0) > (wrong or 0.0) for paid, (right, wrong) in zip(pays, pairs, strict=True)]
        if all(pays):
            break
    return pays
