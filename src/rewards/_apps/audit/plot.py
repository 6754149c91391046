"""Plot a run: rewards, reasons, signal, pass rates, pass@k and length. A panel with nothing to show is left out."""

import importlib.util
import itertools
import math
import warnings
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rewards._core.batch import Batch
from rewards._core.columns import TOKEN_IDS
from rewards._core.display import printable
from rewards._engines.signal import Array
from rewards._runtime.loading import loading

from ..files.records import InputError
from .score_table import RewardScores, ScoreTable
from .summary import RewardSummary, ScoreReport, typical_k

_FORMATS = (".png", ".svg", ".pdf")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # dollar signs in a name or a reason must not start a formula
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}
# The Okabe-Ito palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_REASON_COLOURS = {
    "correct": "#009E73",
    "wrong": "#D55E00",
    "no_answer": "#0072B2",
    "unfinished_reasoning": "#CC79A7",
    "(the rest)": "#999999",
}
"""The reasons that most rewards share have the same colour in every plot."""
_MAX_STEPS, _LENGTH_BINS, _MAX_BARS, _LABEL_CHARS = 200, 12, 16, 36
_SIGNAL_POINTS = 25  # one step has few groups, so the signal is computed over several

Panel = Callable[[Any], None]
"""A function that draws on the axes that it is given."""
Series = dict[str, tuple[Array, Array]]
"""The x and y values of each named line."""


class Plot:
    """Collects each sample's step and length, and draws the figure.

    If no plot can be written to `path`, it raises `InputError` at once, so that a long run fails early.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _FORMATS:
            raise InputError(f"{path}: a plot's name must end in one of {', '.join(_FORMATS)}.")
        if not path.parent.is_dir() or path.is_dir():
            raise InputError(f"{path}: cannot write here, as it is a folder or its folder does not exist.")
        if importlib.util.find_spec("matplotlib") is None:
            raise InputError('A plot needs matplotlib: pip install "grpo-rewards[plot]"')
        self._path, self._steps, self._lengths, self._unit = path, array("d"), array("q"), "characters"

    def add(self, batch: Batch) -> None:
        """Add a batch of samples. Lengths are in tokens if the first batch has token ids."""
        if not self._lengths and batch.column(TOKEN_IDS) is not None:
            self._unit = "tokens"
        try:
            counted = batch.token_ids if self._unit == "tokens" else [reply.text for reply in batch.replies]
        except TypeError:
            raise InputError(f"To plot lengths, `{TOKEN_IDS}` must be a list in every row, or in none.") from None
        self._lengths.extend(map(len, counted))
        self._steps.extend(_number_or_nan(row.get("step")) for row in batch.rows)

    def draw(self, table: ScoreTable, report: ScoreReport) -> None:
        with loading:
            import matplotlib
            from matplotlib.figure import Figure

        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            panels = list(_panels(table, report, np.asarray(self._steps)))
            panels.append(_against_length(table, np.asarray(self._lengths), self._unit))
            columns = 2 if len(panels) in (2, 4) else min(3, len(panels))
            rows = np.array_split(np.arange(len(panels)), math.ceil(len(panels) / columns))
            figure = Figure(figsize=(5.5 * columns, 4.2 * len(rows)), layout="constrained")
            for part, row in zip(figure.subfigures(len(rows), squeeze=False).flat, rows, strict=True):
                for axes, at in zip(part.subplots(1, len(row), squeeze=False).flat, row, strict=True):
                    panels[at](axes)
            try:
                figure.savefig(self._path, dpi=110)
            except OSError as error:
                raise InputError(f"{self._path}: cannot write here ({error.strerror or error}).") from None


def _number_or_nan(stored: Any) -> float:
    try:
        return value if math.isfinite(value := float(stored)) else math.nan
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _panels(table: ScoreTable, report: ScoreReport, steps: Array) -> Iterator[Panel]:
    """Yield the panels that the data can fill. Without two or more steps, bars take the place of lines over steps."""
    distinct = np.unique(steps[~np.isnan(steps)])
    explained = next((label for label, summary in report.rewards.items() if summary.reasons), None)
    reasons = _reasons(table.rewards[explained], list(report.rewards[explained].reasons)) if explained else {}
    has_shares = len(report.rewards) > 1 and bool(report.signal.advantage_share)
    if len(distinct) > 1:
        edges = distinct[:: math.ceil(len(distinct) / _MAX_STEPS)]
        yield partial(_lines, _means(steps, edges, _values(table)), "Mean reward over steps", "Step", "Mean reward")
        if explained:
            title = f"Reasons over steps: {_label(explained)}"
            yield partial(_reason_lines, _means(steps, edges, reasons), title)
        if has_shares:
            yield from _signal_over_steps(table, steps, distinct[:: math.ceil(len(distinct) / _SIGNAL_POINTS)])
    else:
        if len(report.rewards) > 1:
            yield partial(_bars, {label: one.mean or 0.0 for label, one in report.rewards.items()}, "Mean reward", "")
        if explained:
            shares = {name: float(rows.mean()) for name, rows in reasons.items()}
            yield partial(_bars, shares, f"Reasons: {_label(explained)}", "Share of completions")
        if has_shares:
            yield partial(_bars, report.signal.advantage_share, "Share of the advantage", "")
    rates = table.pass_rates().of_problems
    if not np.isnan(rates).all():
        yield partial(_pass_rates, rates[~np.isnan(rates)], "groups" if len(distinct) > 1 else "problems")
    if sampled := {label: summary for label, summary in report.rewards.items() if len(summary.pass_at) > 1}:
        yield partial(_pass_at_k, sampled)


def _signal_over_steps(table: ScoreTable, steps: Array, edges: Array) -> Iterator[Panel]:
    """Yield a panel for the shares of the advantage and one for misranked groups, in bins that start at `edges`."""
    bins = [np.flatnonzero((low <= steps) & (steps < high)) for low, high in itertools.pairwise([*edges, np.inf])]
    x, signals = np.array([steps[rows].mean() for rows in bins]), [table.select(rows).signal() for rows in bins]
    shares = {label: [signal.advantage_share.get(label) for signal in signals] for label in table.rewards}
    misranked = {
        "wrong outranks right": [signal.inverted for signal in signals],
        "giving up wins": [signal.gives_up for signal in signals],
    }
    for series, draw in (shares, _advantage_lines), (misranked, _misranked_lines):
        points = {name: (x, np.array(values, float)) for name, values in series.items() if set(values) != {None}}
        if points:
            yield partial(draw, points)


def _advantage_lines(series: Series, axes: Any) -> None:
    _lines(series, "Share of the advantage over steps", "Step", "Share", axes)


def _misranked_lines(series: Series, axes: Any) -> None:
    """Both lines are often 0 throughout. So the axis is fixed, and the second is dashed to let the first show."""
    styles = [{"color": _COLOURS[0], "markersize": 8}, {"color": _COLOURS[1], "linestyle": "--"}]
    _lines(series, "Misranked groups over steps", "Step", "Share of the groups with both kinds of reply", axes, styles)
    axes.set(ylim=(-0.03, 1.03), yticks=np.linspace(0, 1, 6))


def _reason_lines(series: Series, title: str, axes: Any) -> None:
    """Reasons with no colour of their own take the unused ones in alphabetical order, and are dashed."""
    unused = [colour for colour in _COLOURS if colour not in _REASON_COLOURS.values()]
    others = dict(zip(sorted(series.keys() - _REASON_COLOURS.keys()), [*unused, *_COLOURS], strict=False))
    styles = [
        {"color": others[name], "linestyle": "--"} if name in others else {"color": _REASON_COLOURS[name]}
        for name in series
    ]
    _lines(series, title, "Step", "Share of completions", axes, styles)


def _against_length(table: ScoreTable, lengths: Array, unit: str) -> Panel:
    bins = max(2, min(_LENGTH_BINS, len(lengths) // 5))
    means = _means(lengths, np.unique(np.quantile(lengths, np.arange(bins) / bins)), _values(table))
    x_label = f"Length in {unit} (in bins of equal count)"
    return partial(_lines, means, "Mean reward against length", x_label, "Mean reward")


def _pass_at_k(summaries: dict[str, RewardSummary], axes: Any) -> None:
    """Plot each reward's pass@k with its 95% interval, up to the k that at least half of the problems reach."""
    curves = {}
    for at, (label, summary) in enumerate(summaries.items()):
        ks = np.arange(1, max(2, typical_k(summary)) + 1)
        curves[label] = ks, np.array([summary.pass_at[str(k)] for k in ks])
        low, high = zip(*(summary.intervals[str(k)] for k in ks), strict=True)
        axes.fill_between(ks, low, high, color=_COLOURS[at % len(_COLOURS)], alpha=0.15, linewidth=0)
    _lines(curves, "pass@k, with its 95% interval", "k (samples for each problem)", "Share of problems solved", axes)
    axes.set(ylim=(0, 1.02))


def _label(name: str) -> str:
    return printable(name if len(name) <= _LABEL_CHARS else "…" + name[1 - _LABEL_CHARS :])


def _values(table: ScoreTable) -> dict[str, Array]:
    return {label: reward.scores["value"] for label, reward in table.rewards.items()}


def _reasons(reward: RewardScores, names: list[str]) -> dict[str, Array]:
    """Return a mask of the samples with each reason. If there are more reasons than colours, the last are merged."""
    kept = len(names) if len(names) <= len(_COLOURS) else len(_COLOURS) - 1
    code_of, codes = {name: code for code, name in enumerate(reward.reasons)}, reward.scores["reason"]
    masks = {name: codes == code_of[name] for name in names[:kept]}
    rest = [code_of[name] for name in names[kept:]]
    return masks | ({"(the rest)": np.isin(codes, rest)} if rest else {})


def _means(across: Array, edges: Array, series: dict[str, Array]) -> Series:
    """Return the points of each series: the means of `across` and of the series, in bins that start at `edges`."""
    points = {}
    for name, values in series.items():
        has_both = ~(np.isnan(values) | np.isnan(across))
        bins = np.searchsorted(edges, across[has_both], side="right") - 1
        counts = np.bincount(bins)
        x, y = (np.bincount(bins, one[has_both])[counts > 0] / counts[counts > 0] for one in (across, values))
        points[name] = x, y
    return points


def _lines(series: Series, title: str, x_label: str, y_label: str, axes: Any, styles: Sequence[Any] = ()) -> None:
    """Plot a line for each series, in its own style if `styles` are given. The y axis includes 0."""
    lines = []
    for at, (x, y) in enumerate(series.values()):
        usual = {"color": _COLOURS[at % len(_COLOURS)], "linestyle": ("-", "--", ":")[at // len(_COLOURS) % 3]}
        style = {"marker": "o" if len(x) <= 30 else "", "markersize": 4, **(styles[at] if styles else usual)}
        lines += axes.plot(x, y, **style)
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.update_datalim([(0, 0)], updatex=False)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(lines, list(map(_label, series)), loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2)


def _bars(values: dict[str, float], title: str, x_label: str, axes: Any) -> None:
    bars = axes.barh(range(len(values)), list(values.values()), color=_COLOURS[0], height=0.6)
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.set_yticks(range(len(values)), list(map(_label, values)))
    axes.margins(x=0.15)
    axes.set(title=title, xlabel=x_label, ylim=(len(values) - 0.3, -0.7))


def _pass_rates(known: Array, unit: str, axes: Any) -> None:
    """Plot a histogram of pass rates. In a run, the `unit` is groups: a problem has one at each step that draws it."""
    if np.diff(np.unique([0, *np.unique(known), 1])).min() < 1 / _MAX_BARS - 1e-9:
        # There are too many distinct rates, so they are rounded. Nothing is rounded to 0 or 1: those two bars show
        # the problems that are never or always solved, which give GRPO no learning signal.
        rounded = np.clip(np.rint(known * _MAX_BARS), 1, _MAX_BARS - 1) / _MAX_BARS
        known = np.where((known > 0) & (known < 1), rounded, known)
    places, counts = np.unique(known, return_counts=True)
    width = 0.8 * min(1 / 8, np.diff(np.unique([0, *places, 1])).min())
    colours = [_COLOURS[0 if 0 < place < 1 else -1] for place in places]
    drawn = axes.bar(places, counts / len(known), width=width, color=colours)
    axes.bar_label(drawn, fmt=lambda share: f"{share:.0%}" if share >= 0.01 else "<1%", fontsize=8)
    axes.set(xticks=np.linspace(0, 1, 5), xlim=(-0.08, 1.08))
    axes.set(title=f"{len(known):,} {unit} by pass rate", ylabel=f"Share of {unit}")
    axes.set(xlabel="Pass rate (grey: never or always solved)")
