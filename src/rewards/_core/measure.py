"""The base class of rewards for a reply's shape or length."""

from collections.abc import Sequence

from .abilities import Shaping
from .batch import Batch
from .grader import Grader
from .rows import is_top
from .verdict import Verdict


class Measure(Grader, Shaping):
    """A reward with no right answer. It gives no reasons and logs nothing."""

    def measure(self, batch: Batch) -> list[float]:
        """Return each row's value."""
        raise NotImplementedError

    def verdicts(self, batch: Batch) -> list[Verdict]:
        bounds = self.range
        return [Verdict(value, "", full_marks=is_top(value, bounds)) for value in self.measure(batch)]

    def _rewards(self, batch: Batch) -> list[float | None]:
        return list(self.measure(batch))

    def _log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        pass
