"""Print the report of `probe`."""

import itertools

from rewards.audit import ProbeReport

from .render import _ENDING_CHARS, _outcome, _shorten, _table, _without_folder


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
    _outcome(report.faults, "No faults found: being right pays best.")
