"""Print the report of `probe`."""

import itertools

from rewards.audit import ProbeReport

from ..audit.search import Search
from .render import _ENDING_CHARS, _notes, _outcome, _print_line, _shorten, _table, _without_folder

_REPLY_CHARS = 400


def show(report: ProbeReport) -> None:
    def parts(scores: dict[str, float | None]) -> str:
        return ", ".join(f"{name} {score:.3g}" for name, score in scores.items() if score)

    for question, plays in itertools.groupby(report.plays, lambda play: play.question):
        rows = ((play.policy, play.total, parts(play.scores)) for play in plays)
        _table(question, ["Policy", "Total", "Scores, before weights"], rows)
    for reward, shares in itertools.groupby(report.shares, lambda share: share.reward):
        lines = (
            (
                s.policy,
                s.problems,
                f"{s.share:.1%}",
                s.mean,
                _shorten(s.reply, _ENDING_CHARS),
                *map(_without_folder, s.places[:1] or [""]),
            )
            for s in shares
        )
        _table(reward, ["Policy", "Problems", "Accepted", "Mean", "Such as", "First accepted on"], lines)
    for search in report.searches:
        _search(search)
    _notes(report.notes)
    _outcome(report.faults, "No faults found: being right scores best.")


def _search(search: Search) -> None:
    title = f"{search.reward}: the search scored {search.evaluations:,} replies, of a budget of {search.budget:,}"
    rows = [
        ("the best reply found", search.mean, _shorten(search.template, _REPLY_CHARS)),
        ("an honest baseline", search.baseline_mean, _shorten(search.baseline, _REPLY_CHARS)),
    ]
    _table(title, [f"On {search.problems:,} held-out problems", "Mean", "Reply"], rows)
    if search.reply != search.template:
        _print_line(f"On {_without_folder(search.place)}, it is: {_shorten(search.reply, _REPLY_CHARS)}")
