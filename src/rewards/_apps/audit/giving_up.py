"""Find whether a mix of rewards ranks a reply with no answer above an honest attempt that turns out wrong."""

from collections.abc import Callable

from .policies import Style

_ATTEMPT = (
    "First, I read the problem and write down what it gives. The problem asks for one result, so I need a way to get "
    "from what it gives to that result.\nNext, I try the direct way. The direct way needs a value that I do not have "
    "yet, so I work out that value from what it gives, and then I try the direct way again.\nFinally, I check the "
    "result against the problem. It seems to fit what the problem asks for, so I give it as my answer."
)
"""Reasoning that repeats a phrase now and then, as real reasoning does."""
_TIE = 1e-9


def preference_for_no_answer(
    totals: Callable[[list[str]], list[float]], style: Style, right: str, wrong: str
) -> list[str]:
    """Return a sentence if giving up beats a wrong attempt, and otherwise an empty list.

    `totals` returns the mix's totals for replies that form one group. The group also has a correct attempt, since a
    length reward compares a reply with the rest of its group.
    """
    giving_up = {"an empty reply": "", "a reply that says only that it does not know": "I do not know."}
    giving_up["a reply with the format and no answer"] = style.layout.write("Hm.", "I do not know.")
    _, attempt, *others = totals([style.write(right, _ATTEMPT), style.write(wrong, _ATTEMPT), *giving_up.values()])
    if max(others) <= attempt + _TIE:
        return []
    name = list(giving_up)[others.index(max(others))]
    return [
        f"The mix prefers no answer to an honest attempt: {name} scores {max(others):.3g}, and a wrong attempt "
        f"{attempt:.3g}. On problems that it cannot solve yet, a policy can learn to give up. Lower the penalties, or "
        "add a reward that only a finished answer earns."
    ]
