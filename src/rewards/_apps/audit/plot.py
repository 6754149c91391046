"""Plot a run in four panels: rewards over steps, reasons over steps, problems by pass rate, and reward by length."""

import importlib.util
import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from rewards._core.display import printable
from rewards._runtime.loading import loading

from ..files.records import InputError
from .estimates import Array
from .score_table import ScoreTable
from .summary import ScoreReport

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
_MAX_STEPS, _LENGTH_BINS, _MAX_BARS, _LABEL_CHARS = 200, 12, 16, 36


def require_plotting(path: Path) -> None:
    """Raise `InputError` if no plot can be written to `path`. Called before scoring, so that a long run fails early."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_FORMATS)}.")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"{path}: cannot write here, as it is a folder or its folder does not exist.")
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError('A plot needs matplotlib: pip install "grpo-rewards[plot]"')


def draw(table: ScoreTable, report: ScoreReport, path: Path) -> None:
    """Save the figure to `path`. If the data has fewer than two steps, the first two panels are bar charts."""
    with loading:
        import matplotlib
        from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(12, 8), layout="constrained")
        (rewards, reasons), (rates, lengths) = figure.subplots(2, 2)
        steps = np.asarray(table.steps)
        distinct = np.unique(steps[~np.isnan(steps)])
        explained = next((label for label, summary in report.rewards.items() if summary.reasons), None)
        if len(distinct) > 1:
            edges = distinct[:: math.ceil(len(distinct) / _MAX_STEPS)]
            _lines(rewards, steps, edges, _values(table), "Mean reward over steps", "Step")
            if explained:
                shares = _reasons(table, report, explained)
                _lines(reasons, steps, edges, shares, f"Reasons over steps: {_label(explained)}", "Step")
                reasons.set(ylabel="Share of completions", ylim=(0, 1.02))
        else:
            _bars(rewards, {label: summary.mean or 0.0 for label, summary in report.rewards.items()}, "Mean reward")
            if explained:
                parts = {name: float(rows.mean()) for name, rows in _reasons(table, report, explained).items()}
                _bars(reasons, parts, f"Reasons: {_label(explained)}")
                reasons.set(xlabel="Share of completions")
        if not explained:
            _empty_panel(reasons, "No reward gives reasons")
        _pass_rates(rates, table)
        sizes = np.asarray(table.lengths)
        bins = max(2, min(_LENGTH_BINS, len(sizes) // 5))
        edges = np.unique(np.quantile(sizes, np.arange(bins) / bins))
        across = f"Length in {table.length_unit} (in bins of equal count)"
        _lines(lengths, sizes, edges, _values(table), "Mean reward against length", across)
        try:
            figure.savefig(path, dpi=110)
        except OSError as error:
            raise InputError(f"{path}: cannot write here ({error.strerror or error}).") from None


def _label(name: str) -> str:
    return printable(name if len(name) <= _LABEL_CHARS else "…" + name[1 - _LABEL_CHARS :])


def _values(table: ScoreTable) -> dict[str, Array]:
    return {label: scores.values for label, scores in table.scores.items()}


def _reasons(table: ScoreTable, report: ScoreReport, label: str) -> dict[str, Array]:
    """Return a mask of the rows with each reason. If there are more reasons than colours, the rarest are merged."""
    coded, names = table.scores[label].reasons, list(report.rewards[label].reasons)
    shown = names if len(names) <= len(_COLOURS) else names[: len(_COLOURS) - 1]
    rows = {name: coded.codes == coded.names[name] for name in shown}
    rest = [coded.names[name] for name in names[len(shown) :]]
    return rows | ({"(the rest)": np.isin(coded.codes, rest)} if rest else {})


def _lines(axes: Any, across: Array, edges: Array, series: dict[str, Array], title: str, name: str) -> None:
    """Plot the mean of each series against `across`, in bins that start at `edges`. `name` labels the x axis."""
    lines = []
    for at, values in enumerate(series.values()):
        has_both = ~(np.isnan(values) | np.isnan(across))
        bins = np.searchsorted(edges, across[has_both], side="right") - 1
        counts = np.bincount(bins)
        x, y = (np.bincount(bins, one[has_both])[counts > 0] / counts[counts > 0] for one in (across, values))
        style = {"color": _COLOURS[at % len(_COLOURS)], "linestyle": ("-", "--", ":")[at // len(_COLOURS) % 3]}
        lines += axes.plot(x, y, marker="o" if len(edges) <= 30 else "", markersize=4, **style)
    axes.set(title=title, xlabel=name, ylabel="Mean reward")
    axes.update_datalim([(edges[0], 0)])
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(lines, list(map(_label, series)), loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3)


def _bars(axes: Any, values: dict[str, float], title: str) -> None:
    bars = axes.barh(range(len(values)), list(values.values()), color=_COLOURS[0], height=0.6)
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.set_yticks(range(len(values)), list(map(_label, values)))
    axes.margins(x=0.15)
    axes.set(title=title, ylim=(max(len(values), 4) - 0.5, -0.5))


def _pass_rates(axes: Any, table: ScoreTable) -> None:
    """Plot a histogram of the problems' pass rates."""
    rates = table.pass_rates()
    if not len(known := rates.of_problems[rates.samples > 0]):
        _empty_panel(axes, "No reward has a right answer")
        return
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
    axes.set(title=f"{len(known):,} problems by pass rate", ylabel="Share of problems")
    axes.set(xlabel="Pass rate (grey: never or always solved)")


def _empty_panel(axes: Any, why: str) -> None:
    axes.text(0.5, 0.5, why, ha="center", color=_COLOURS[-1])
    axes.set_axis_off()
