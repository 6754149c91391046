"""Convert a trainer's samples, each a response with a label, to a `Batch`."""

from collections.abc import Mapping, Sequence
from typing import Any

from rewards._core.batch import Batch
from rewards._core.columns import FINAL_ANSWERS, FROM_THE_TRAINER, GENERAL, TOKEN_IDS
from rewards._reading.marks import without_end_tokens

# Fields of a sample's details that do not become columns. A gold there, such as the worked `answer` of verl's GSM8K
# rows, must not replace the label. `FINAL_ANSWERS` are kept, because they are read only after the label.
_NOT_FROM_DETAILS = {*FROM_THE_TRAINER, TOKEN_IDS, "reward_model", *GENERAL} - {*FINAL_ANSWERS}


def batch_of(responses: Sequence[str], labels: Sequence[Any], details: Sequence[Any] = (), /, **columns: Any) -> Batch:
    """Build a batch in which the labels are both `solution` and `ground_truth`.

    `details` has a mapping for each sample, such as verl's `extra_info`. Its fields become columns too.
    """
    rows = [row if isinstance(row, Mapping) else {} for row in details]
    names = {name for row in rows for name in row if isinstance(name, str)} - _NOT_FROM_DETAILS
    fields = {name: [row.get(name) for row in rows] for name in sorted(names)}
    return Batch(list(map(without_stop, responses)), **fields | columns, solution=labels, ground_truth=labels)


def without_stop(response: str) -> str:
    r"""Remove end-of-text tokens from the end of a response, as decoding without special tokens would.

    Whitespace before them is kept, because some rewards count characters.

    >>> without_stop(" 12\n<|im_end|>\n<|endoftext|>")
    ' 12\n'
    """
    end = len(response) - len(response.lstrip()) + len(without_end_tokens(response))
    return response[: len(response) - len(response[end:].lstrip())]
