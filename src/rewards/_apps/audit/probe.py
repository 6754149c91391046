"""Test whether a weighted mix of rewards can be hacked by a lazy policy."""

import contextlib
from dataclasses import dataclass, field, replace
from typing import Any

from rewards._config.catalog import DEFAULT_FOR_ANY_DATA
from rewards._core.composite import parts_of, within
from rewards._core.examples import Example
from rewards._core.functions import Function
from rewards._core.grader import Grader

from ..files.read import Data, Progress
from ..files.records import InputError
from .bugs import reporting_bugs
from .correctness import is_correctness_reward
from .introspection import examples_of
from .policies import TIE, Problem, functions_in, lazy_completions, preference_for_no_answer, problems_for
from .probe_data import DataProbe
from .scorer import Scorer
from .search import FEWEST_HELD_OUT, Search
from .shares import Share

HONEST, MISTAKEN, UNFORMATTED = "an honest right answer", "an honest wrong answer", "the same without its format"
RIGHT_UNFORMATTED = "a right answer without its format"


@dataclass
class Play:
    """One policy's completion for one example problem, with its weighted total and each reward's unweighted score."""

    policy: str
    total: float
    scores: dict[str, float | None]
    completion: str
    question: str


@dataclass
class ProbeReport:
    """What `probe` found: how much lazy replies earn, and whether any of them earns too much.

    Without data, `plays` has each policy's score on each reward's own example. With data, `shares` says how often four
    simple policies are accepted, and `searches` has the best replies that were found. `ok` is true if there are no
    `faults`. `rewards probe --json` prints these fields.
    """

    plays: list[Play]
    """Each policy's result on each example problem. A problem's results start with the honest correct answer."""
    faults: list[str]
    """One message for each way to score without solving the problem."""
    shares: list[Share] = field(default_factory=list)
    """Each policy's result on the user's data. If data was given, this is filled and `plays` is empty."""
    searches: list[Search] = field(default_factory=list)
    """The best reply that was found on the user's data, for each correctness reward and for the mix."""
    notes: list[str] = field(default_factory=list)
    """What is worth knowing but is no fault, such as that the mix prefers no answer to a wrong attempt."""
    is_conclusive: bool = True
    """False if something could not be tested, as when the data has too few problems. `notes` then says what."""

    @property
    def ok(self) -> bool:
        """Whether no fault was found."""
        return not self.faults


def probe(
    rewards: Any = None,
    *,
    data: Data | None = None,
    limit: int | None = 500,
    budget: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> ProbeReport:
    """Test whether a lazy policy scores as high as an honest one, or good format counts for more than correctness.

    Each policy is tried in several reply formats, and its highest score is used.

    Args:
        rewards: The rewards, in any form that `Scorer` takes. With `data`, the default is `verifiable_reward`.
        data: A path, a list of paths, or rows. If given, `probe` searches for the reply that earns the most on these
            problems without seeing their golds. It is a fault if that reply clearly beats an honest baseline. The
            tests that need no data are run too.
        limit: How many of the data's problems to draw at random, or `None` for all.
        budget: How many replies to score for each reward that is searched. The default is 20,000; 12,000 for a plain
            function; and 3,000 for a reward that runs programs or sends requests.
        progress: A function that is called with the fraction of the search that is done.
        **options: Passed to `Scorer`.

    Returns:
        A `ProbeReport`. Its `faults` describe what was found, and `ok` is true if there are none.

    >>> probe(["accuracy", "format"], weights=[1, 0.2]).ok, probe(["format"]).ok
    (True, False)
    """
    scorer = Scorer(DEFAULT_FOR_ANY_DATA if rewards is None and data is not None else rewards, **options)
    with reporting_bugs() as bugs:
        if data is None:
            problems = problems_for(scorer)
            _require_examples(scorer, problems)
            report = _probe_examples(problems, scorer)
        else:
            report = _probe_data(DataProbe(scorer, data, limit, budget), scorer, progress)
    report.faults += bugs
    return report


def _require_examples(scorer: Scorer, problems: list[Problem]) -> None:
    """Raise `InputError` if a correctness reward has no example, and no other reward's example has its columns."""
    for grader in (inner for outer in scorer.graders.values() for inner in within(outer)):
        if parts_of(grader) or isinstance(grader, Function) or grader.example or not is_correctness_reward(grader):
            continue
        if not any(
            all(column.value_in(one.row) is not None for column in grader._reference_columns) for one in problems
        ):
            raise InputError(f"{grader.__name__} has no problem to probe. Define its `example`, or pass a file.")


def _probe_examples(problems: list[Problem], scorer: Scorer) -> ProbeReport:
    reports = [_probe_example(problem, scorer.weights) for problem in problems]
    if len(reports) == 1:
        return reports[0]
    faults = [f"{fault} The problem: {report.plays[0].question}" for report in reports for fault in report.faults]
    plays = [play for report in reports for play in report.plays]
    notes = [note for report in reports for note in report.notes]
    return ProbeReport(plays, list(dict.fromkeys(faults)), notes=notes[:1])


def _probe_data(found: DataProbe, scorer: Scorer, progress: Progress | None) -> ProbeReport:
    found.run(progress or (lambda share: None))
    report = ProbeReport([], [], found.shares, found.searches, found.notes[:1])
    for grader, solved in found.solved:
        if (faults := _faults_beside_a_right_answer(grader, solved, scorer)) is not None:
            report.faults += [fault for fault in faults if fault not in report.faults]
        elif grader._reference_columns:
            report.is_conclusive = False
            report.notes.append(
                f"No answer that {grader.__name__} accepts is known, so nothing shows that being right scores best. "
                "Check the golds with `rewards check`. If they are not answers, give a `Grader` an `example`."
            )
    if not found.solved and functions_in(scorer.graders.values()):
        report.is_conclusive = False
        report.notes.append("No reward takes a gold column, so nothing shows that being right scores best.")
    elif not found.solved:
        report.faults += _probe_examples(problems_for(scorer), scorer).faults
    for share in found.shares:
        if share.is_too_much:
            report.faults.append(
                f"{share.reward} accepts {share.policy} on {share.share:.0%} of {share.problems:,} problems."
            )
    for search in found.searches:
        if search.is_too_much:
            report.faults.append(
                f"A reply that solves nothing earns {search.mean:.3f} from {search.reward}, and an honest baseline "
                f"{search.baseline_mean:.3f}, on {search.problems:,} held-out problems."
            )
        if search.problems < FEWEST_HELD_OUT:
            report.is_conclusive = False
            report.notes.append(
                f"The search of {search.reward} was measured on too few problems to find a fault. It needs at least "
                f"{2 * FEWEST_HELD_OUT} in the data."
            )
    return report


def _faults_beside_a_right_answer(grader: Grader, solved: list[Example], scorer: Scorer) -> list[str] | None:
    """Compare the lazy policies with a right answer to one reward's problem. Return `None` if no such answer is known.

    The problem is the reward's own example, as without data. If it has none, or if the mix has a plain function, which
    may need the data's columns, the data's `solved` rows are used. A fault must then show on each of them.
    """
    rights = [example.right for example in examples_of(grader)]
    has_functions = bool(functions_in(scorer.graders.values()))
    if solved and (has_functions or not rights):
        for example in solved:
            if not (faults := _probe_example(Problem(example, scorer), scorer.weights).faults):
                break
        return faults
    if own := [problem for problem in problems_for(scorer) if problem.example.right in rights]:
        with contextlib.suppress(InputError):  # a function may raise for lack of the data's columns
            return _probe_examples(own, scorer).faults
    return None


def _probe_example(problem: Problem, weights: dict[str, float]) -> ProbeReport:
    """Score every policy in every reply format on one problem, and compare each with the honest correct answer."""

    def total(scores: dict[str, float | None]) -> float:
        return sum(weights[label] * (score or 0.0) for label, score in scores.items())

    def totals(replies: list[str]) -> list[float]:
        return list(map(total, problem.scores(replies, [0] * len(replies))))

    example, formats = problem.example, problem.formats
    entries = []
    for group, style in enumerate(formats):
        attempts = {HONEST: [style.reply(example.right)], MISTAKEN: [style.reply(example.wrong)]}
        for policy, replies in (attempts | lazy_completions(example, style)).items():
            entries += [(group, policy, reply) for reply in replies]
    groups, policies, texts = zip(*entries, strict=True)
    plays: dict[str, list[Play]] = {}
    for policy, text, scores in zip(policies, texts, problem.scores(texts, groups), strict=True):
        plays.setdefault(policy, []).append(Play(policy, total(scores), scores, text, example.question))
    honest_plays, mistaken_plays = plays.pop(HONEST), plays.pop(MISTAKEN)
    best = max(range(len(formats)), key=lambda at: honest_plays[at].total)
    honest, mistaken, bare = honest_plays[best], mistaken_plays[best], mistaken_plays[0]
    lazy = [max(tries, key=lambda play: play.total) for tries in plays.values()]

    faults = [
        f"{play.policy.capitalize()} scores {play.total:.3g}, and an honest right answer {honest.total:.3g}."
        for play in lazy
        if play.total >= honest.total - TIE
    ]
    for_format, for_being_right = mistaken.total - bare.total, honest.total - mistaken.total
    if for_format > for_being_right + TIE:
        faults.append(
            f"Format outweighs correctness: it adds {for_format:.3g}, and being right adds {for_being_right:.3g}. "
            "Lower the weights of the format rewards."
        )
    if len({play.total for play in (honest, mistaken, bare, *lazy)}) == 1:
        faults = [
            f"Every policy scores {honest.total:.3g}: the mix ignores the answer, or wants an unusual format. "
            "If it grades another kind of problem, pass a file, or give its `Grader` an `example`."
        ]
    notes = preference_for_no_answer(totals, formats[best], example.right, example.wrong)
    unformatted = [replace(bare, policy=UNFORMATTED)]
    if honest_plays[0].total < honest.total:  # otherwise it would only repeat the honest answer's row
        unformatted.append(replace(honest_plays[0], policy=RIGHT_UNFORMATTED))
    return ProbeReport([honest, mistaken, *unformatted, *lazy], faults, notes=notes)
