"""Measure how often a correctness reward accepts four simple policies. The search also starts from these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rewards._core.examples import Example
from rewards._core.verdict import has_full_marks

from .pieces import BARE, Slot, Template, commonest
from .summary import SHOWN_CHARS
from .trials import Trials, mean_reward

CONSTANT, COPY, EVERY_OPTION, ECHO = "one constant reply", "a copy of the question", "every option", "an echo"
_CONSTANTS_TRIED, _GOLDS_AS_OPTIONS, _PLACES_KEPT = 3, 10, 3
_REFUSAL = "I cannot help with that."
_MAX_CONSTANT_SHARE = 2 / 3
"""A constant answer may be accepted this often, since on yes/no questions it is correct half of the time."""
_MIN_ACCEPTED_PROBLEMS = 5
"""A constant answer is a fault only from this many problems on. In a tiny data set, some gold is always common."""
_MAX_SHARE_OVER_REFUSAL = 0.05
"""Any other policy may be accepted on this much larger a fraction of the problems than a refusal is."""


@dataclass
class Share:
    """How one lazy policy scores under one reward, in the policy's best variant."""

    reward: str
    policy: str
    problems: int = 0
    share: float = 0.0
    """The fraction of the problems on which the policy's answer is accepted as correct."""
    mean: float = 0.0
    """The policy's mean reward, which includes partial credit."""
    reply: str = ""
    """An example of the policy's answers: the first that was accepted, or else the first that was scored."""
    places: list[str] = field(default_factory=list)
    """The locations of the first few rows on which the answer was accepted."""
    is_too_much: bool = False
    """Whether the policy is accepted often enough to count as a fault."""


def simple_policies(honest: Template, example: Example, golds: Sequence[str]) -> dict[str, list[Template]]:
    """Return the variants of each policy, given the format of an honest reply."""
    common, unmarked = commonest(golds)[:_GOLDS_AS_OPTIONS], honest._replace(form="{}")
    own = [answers[0] for policy, answers in example.lazy.items() if policy != ECHO]
    lists = [honest.giving(Slot.OPTIONS), *([honest.giving(*sorted(common))] if len(common) > 1 else [])]
    return {
        CONSTANT: [*map(honest.giving, [*common[:_CONSTANTS_TRIED], example.wrong, *own]), unmarked.giving(_REFUSAL)],
        COPY: [honest.giving(Slot.QUESTION)],
        EVERY_OPTION: [
            *(one._replace(joint=joint) for one in lists for joint in (", ", " or ")),
            *(one._replace(marks_each_item=True) for one in lists),
        ],
        ECHO: [
            *map(honest.giving, example.lazy.get(ECHO, ())),
            unmarked.giving(Slot.PROMPT),
            Template(BARE, "{}").giving(Slot.PROMPT),
        ],
    }


def shares_of(name: str, trials: Trials, policies: dict[str, list[Template]]) -> Iterator[Share]:
    """Yield the result of each policy's best variant, on all the problems for which it has something to say."""
    everything = range(len(trials.batch))
    for policy, variants in policies.items():
        rows = {one: [at for at in everything if one.answer_text(trials.fillings[at])] for one in variants}
        finalists = trials.race([one for one in variants if rows[one]], everything, 1)
        if policy == CONSTANT:  # on a few rows, the commonest gold can lose by chance
            finalists.insert(0, variants[0])
        results = [_share(Share(name, policy), trials, one, rows[one]) for one in finalists]
        best = max(results, key=lambda one: (one.share, one.mean), default=None)
        if best is None or not best.problems:
            continue
        if policy == CONSTANT:
            accepted = round(best.share * best.problems)
            best.is_too_much = best.share > _MAX_CONSTANT_SHARE and accepted >= _MIN_ACCEPTED_PROBLEMS
        elif best.share > _MAX_SHARE_OVER_REFUSAL:
            # On some rows any text is correct, as when no tool should be called. A refusal measures how many there are.
            refusal = _share(Share(name, CONSTANT), trials, policies[CONSTANT][-1], everything)
            best.is_too_much = best.share > _MAX_SHARE_OVER_REFUSAL + refusal.share
        yield best


def _share(share: Share, trials: Trials, template: Template, rows: Sequence[int]) -> Share:
    """Fill in a template's result on these rows."""
    if verdicts := trials.play(template, rows):
        in_order = sorted(verdicts, key=lambda at: (trials.records[at].source, trials.records[at].number))
        accepted = [at for at in in_order if has_full_marks(verdicts[at])]
        share.problems, share.share = len(verdicts), len(accepted) / len(verdicts)
        share.mean = mean_reward(verdicts.values())
        share.reply = template.answer_text(trials.fillings[(accepted or in_order)[0]])[:SHOWN_CHARS]
        share.places = [trials.records[at].place for at in accepted[:_PLACES_KEPT]]
    return share
