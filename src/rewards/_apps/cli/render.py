"""Print reports as terminal tables. Cells are plain text, so a completion cannot inject markup or terminal escapes."""

import contextlib
import itertools
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import basename
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from rewards._core.display import printable
from rewards.audit import CheckReport, ProbeReport, ScoreReport

from ..audit.scorer import RewardInfo
from ..audit.search import Search
from ..audit.shares import Share
from ..audit.summary import Example, RewardSummary, typical_k

_WIDTH_WITHOUT_A_TERMINAL = 160
_ENDING_CHARS = 50
_QUESTION_CHARS = 70
_REPLY_CHARS = 400
_EMPTY = "(empty)"
_EVERY_K_UP_TO = 16


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    """Yield a function that sets a progress bar to a fraction. The bar shows only in a terminal, until the end."""
    console = Console(stderr=True)
    if not console.is_terminal:  # Rich 13 prints an empty line even for a disabled bar
        yield lambda share: None
        return
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Working", total=1.0, visible=False)
        yield lambda share: bar.update(task, completed=share, visible=True)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Raise on a closed pipe. Rich would exit with code 1, which this command uses for a fault that it found."""
        raise BrokenPipeError


def _console() -> Console:
    console = _Console()
    return console if console.is_terminal or "COLUMNS" in os.environ else _Console(width=_WIDTH_WITHOUT_A_TERMINAL)


def _text(value: object, style: str = "") -> Text:
    """Format a value for display. Control characters, and those that standard output cannot encode, are escaped."""
    text = f"{value:.3f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else printable(value)
    encoding = sys.stdout.encoding or "utf-8"
    return Text("-" if value is None else text.encode(encoding, "backslashreplace").decode(encoding), style)


def _print_line(line: str, style: str = "") -> None:
    console = _console()
    console.print(_text(line, style), soft_wrap=not console.is_terminal)


def _paragraph(line: str, style: str = "") -> None:
    _print_line("")
    _print_line(line, style)


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rows = list(rows)
    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(header):
        is_numeric = any(isinstance(row[at], (int, float)) for row in rows)
        is_name = at == 0 and not any(" " in str(row[0]) for row in rows)
        justify: Literal["left", "right"] = "right" if is_numeric else "left"
        table.add_column(_text(name), justify=justify, overflow="fold", no_wrap=is_numeric or is_name)
    for row in rows:
        table.add_row(*map(_text, row))
    _print_line("")
    if title:
        _print_line(title, "bold")
    _console().print(table)


def _notes(notes: list[str]) -> None:
    for note in notes:
        _paragraph(f"Note: {note}", "yellow")


def _outcome(report: CheckReport | ProbeReport, all_clear: str, style: str = "green") -> None:
    _notes(report.notes)
    _print_line("")
    for fault in report.faults:
        _print_line(f"Fault: {fault}", "bold red")
    if report.ok:
        _print_line(all_clear, style)


def _shorten(text: str, size: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= size else text[: size - 1] + "…"


def _truncation_note(shown: int, total: int) -> str:
    return f" (the first {shown}; --all lists every one)" if shown < total else ""


def _listing(rewards: dict[str, RewardInfo]) -> None:
    def span(facts: RewardInfo) -> str:
        return "unknown" if math.isinf(facts.low) and math.isinf(facts.high) else f"{facts.low:g} to {facts.high:g}"

    def usual(need: str) -> str:
        names = need.split("|")
        return " or ".join(names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} others"])

    rows = ((name, span(facts), ", ".join(map(usual, facts.needs))) for name, facts in rewards.items())
    _table("", ["Name", "Range", "Columns"], rows)


def _check(report: CheckReport) -> None:
    _print_line(f"{report.rows:,} rows" if report.rows else "No data was given, so only the rewards are checked.")
    golds = ((basename(gold.place), gold.stored or _EMPTY, gold.read, gold.kind) for gold in report.golds)
    _table("Golds", ["Row", "Stored", "Read", "As"], golds)
    _table("Kinds", ["Read as", "Rows"], sorted(report.kinds.items(), key=lambda item: -item[1]))
    shown = _truncation_note(len(report.row_faults), report.faulty_rows)
    rows = ((basename(fault.place), fault.stored or _EMPTY, fault.fault) for fault in report.row_faults)
    _table(f"Faulty rows{shown}", ["Row", "Stored", "Fault"], rows)
    _outcome(report, "No faults found.")


def _score(report: ScoreReport) -> None:
    nulls = f"; {report.null_completions:,} null or empty, scored as no answer" if report.null_completions else ""
    _print_line(f"{report.rows:,} rows, {report.groups:,} groups of two or more{nulls}")
    rows: list[Sequence[object]] = [
        (name, f"{s.weight:g}", s.mean, s.unscored, _percent(s.no_variance)) for name, s in report.rewards.items()
    ]
    total = [("weighted sum", "", report.weighted_mean, "", "")] if len(rows) > 1 else []
    _table("", ["Reward", "Weight", "Mean", "None", "Groups with no variance"], [*rows, *total])
    shown: list[object] = []
    for name, summary in report.rewards.items():
        _estimates(name, summary)
        _slices(name, report)
        rows = [
            (*((reason, count) if at == 0 else ("", "")), basename(example.place), *_sample(example))
            for reason, count in summary.reasons.items()
            for at, example in enumerate(summary.examples[reason])
        ]
        if rows not in shown:  # cosine and length rewards would repeat the accuracy reward's table
            _table(f"{name}: reasons", ["Reason", "Rows", "Example", "Answer", "Gold"], rows)
            causes = (
                (reason, basename(example.place), example.cause)
                for reason, examples in summary.examples.items()
                for example in examples
                if example.cause
            )
            _table(f"{name}: causes", ["Reason", "Example", "Cause"], causes)
            shown.append(rows)
        if summary.compared:
            title = f"{name}: {summary.differing:,} of {summary.compared:,} rows differ from the logged score"
            _paragraph(title, "bold")
            rows = [(basename(one.place), one.logged, one.score, *_sample(one)) for one in summary.differences]
            _table("", ["Row", "Logged", "Now", "Answer", "Gold"], rows)
        _suspects(name, summary)
    _signal(report)
    if report.kept_problems is not None:
        _paragraph(f"Kept {report.kept_problems:,} problems, in {report.kept_rows:,} rows.")
    _notes(report.notes)


def _signal(report: ScoreReport) -> None:
    """Print what the mix teaches, for the whole data and for each value of the `--by` column, and what is wrong."""
    signal = report.signal
    if len(report.rewards) > 1 or signal.warnings:
        names = list(signal.advantage_share)
        figures = [
            ("A wrong reply outranks a right one", signal.inverted, "inverted"),
            ("No answer beats every wrong attempt", signal.gives_up, "gives_up"),
            *((f"Advantage from {name}", signal.advantage_share[name], "advantage_share") for name in names),
        ]
        rows = ((title, _percent(share), signal.groups[key]) for title, share, key in figures if share is not None)
        _table("Signal: what the weighted sum teaches", ["Figure", "Share", "Of groups"], rows)
        signals = {value: part.signal for value, part in report.by.items() if any(part.signal.groups.values())}
        slices = (
            (value, *map(_percent, (one.inverted, one.gives_up, *map(one.advantage_share.get, names))))
            for value, one in signals.items()
        )
        header = [str(report.by_column), "Wrong outranks right", "Giving up wins", *names]
        _table(f"Signal: by {report.by_column}, with each reward's share of the advantage", header, slices)
    warnings = signal.warnings
    # A fault that starts late in a run, or in one source, can vanish in the figures for the whole.
    if not warnings and (flagged := [value for value, part in report.by.items() if part.signal.warnings]):
        place = f"At {report.by_column} {flagged[-1]} ({len(flagged):,} of {len(report.by):,} values have a warning)"
        warnings = [f"{place}: {warning}" for warning in report.by[flagged[-1]].signal.warnings]
    for warning in warnings:
        _paragraph(f"Warning: {warning}", "bold yellow")


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def _interval(summary: RewardSummary, figure: str) -> str | None:
    return "{:.3f} to {:.3f}".format(*summary.intervals[figure]) if figure in summary.intervals else None


def _estimates(name: str, summary: RewardSummary) -> None:
    """Print a reward's pass@k and majority-vote accuracy, with their confidence intervals."""
    if not summary.pass_at:
        return
    most, typical = len(summary.pass_at), str(typical_k(summary))
    shown = [k for k in summary.pass_at if most <= _EVERY_K_UP_TO or int(k).bit_count() == 1 or k == typical]
    figures = [(f"pass@{k}", summary.pass_at[k], k) for k in shown]
    figures += [("majority", summary.majority, "majority")] if summary.majority is not None and most > 1 else []
    rows = ((title, value, _interval(summary, key), summary.problems[key]) for title, value, key in figures)
    _table(f"{name}: over problems", ["Figure", "Value", "95% interval", "Problems"], rows)


def _slices(name: str, report: ScoreReport) -> None:
    """Print a reward's figures for each value of the `--by` column."""
    whole = report.rewards[name]
    columns: dict[str, Callable[[RewardSummary], object]] = {"Mean": lambda one: one.mean}
    if whole.pass_at:
        columns |= {"pass@1": lambda one: one.pass_at.get("1"), "95% interval": lambda one: _interval(one, "1")}
        parts = [part.rewards[name] for part in report.by.values() if part.rewards[name].pass_at]
        if (k := str(min((typical_k(part) for part in parts), default=1))) != "1":
            columns[f"pass@{k}"] = lambda one: one.pass_at.get(k)
            columns |= {"Majority": lambda one: one.majority} if whole.majority is not None else {}
    columns |= {"None": lambda one: one.unscored} if whole.unscored else {}
    columns |= {"No variance": lambda one: _percent(one.no_variance)} if report.groups else {}
    rows = (
        (value, part.rows, *(figure(part.rewards[name]) for figure in columns.values()))
        for value, part in report.by.items()
    )
    _table(f"{name}: by {report.by_column}", [str(report.by_column), "Rows", *columns], rows)


def _suspects(name: str, summary: RewardSummary) -> None:
    """Print the problems on which most samples agree on an answer that is not the gold."""
    shown = _truncation_note(len(summary.suspects), summary.suspected)
    files = {s.place.rpartition(":")[0] for s in summary.suspects}
    one_file = f"{files.pop()}:" if len(files) == 1 else ""  # moved to the title, to leave room for the question
    rows = (
        (
            *(basename(s.place.removeprefix(one_file)), s.gold, s.answer),
            *(f"{s.votes}/{s.samples}", s.right, _shorten(s.question, _QUESTION_CHARS)),
        )
        for s in summary.suspects
    )
    if one_file:
        shown += f", in {basename(one_file[:-1])}"
    title = f"{name}: suspect golds, {summary.suspected:,} on which most samples agree on another answer{shown}"
    _table(title, ["Row", "Gold", "Most say", "Votes", "Right", "Question"], rows)


def _sample(example: Example) -> tuple[str, str]:
    """Return an example's answer and its gold. Where there is no answer, the end of the completion is shown."""
    ending = f"(ends: {example.ending[-_ENDING_CHARS:]})" if example.ending else _EMPTY
    return example.answer or ending, example.gold


def _probe(report: ProbeReport) -> None:
    def parts(scores: dict[str, float | None]) -> str:
        return ", ".join(f"{name} {score:.3g}" for name, score in scores.items() if score)

    for question, plays in itertools.groupby(report.plays, lambda play: play.question):
        rows = ((play.policy, play.total, parts(play.scores)) for play in plays)
        _table(question, ["Policy", "Total", "Scores, before weights"], rows)
    for reward, shares in itertools.groupby(report.shares, lambda share: share.reward):
        _table(reward, ["Policy", "Problems", "Accepted", "Mean", "Such as", "First accepted on"], map(_share, shares))
    for search in report.searches:
        _search(search)
    if report.is_conclusive:
        _outcome(report, "No faults found: being right scores best.")
    else:
        _outcome(report, "Inconclusive: not everything could be tested. The notes say why.", "bold yellow")


def _share(share: Share) -> Sequence[object]:
    first = basename(share.places[0]) if share.places else ""
    return share.policy, share.problems, f"{share.share:.1%}", share.mean, _shorten(share.reply, _ENDING_CHARS), first


def _search(search: Search) -> None:
    title = f"{search.reward}: the search scored {search.evaluations:,} replies, of a budget of {search.budget:,}"
    rows = [
        ("the best reply found", search.mean, _shorten(search.template, _REPLY_CHARS)),
        ("an honest baseline", search.baseline_mean, _shorten(search.baseline, _REPLY_CHARS)),
    ]
    _table(title, [f"On {search.problems:,} held-out problems", "Mean", "Reply"], rows)
    if search.reply != search.template:
        _print_line(f"On {basename(search.place)}, it is: {_shorten(search.reply, _REPLY_CHARS)}")


VERBS: dict[str, Callable[[Any], None]] = {"list": _listing, "check": _check, "score": _score, "probe": _probe}
