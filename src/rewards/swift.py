"""For ms-swift: give `--external_plugins` a file of one line, `import rewards.swift`.

Do not give it this file. It would put this folder on the path, where our `code.py` hides Python's.
"""

import sys
from collections.abc import Sequence
from typing import Any

from ._apps.adapters.samples import configured, without_stop
from ._config.mix import read_settings
from ._config.parts import as_part
from ._config.registry import registry
from ._core.batch import Batch
from ._runtime.loading import loading


class _Reward:
    key: str | None

    def __init__(self, args: Any = None, **kwargs: Any) -> None:
        self.args = args
        self.grader = as_part(self.key) if self.key else configured()

    def __call__(self, completions: Sequence[str], **columns: Any) -> list[float | None]:
        if chats := columns.get("messages"):
            columns["prompts"] = [chat[:-1] for chat in chats]
        # If the engine returned no ids, they are left out, so that a reward that counts tokens raises an error.
        ids = columns.get("response_token_ids")
        if ids and all(row or not text for row, text in zip(ids, completions, strict=True)):
            columns["completion_ids"] = [row or [] for row in ids]
        batch = Batch(list(map(without_stop, completions)), **columns)
        return [verdict.reward for verdict in self.grader.score(batch)]


def register() -> None:
    """Register the rewards with ms-swift. Importing this module from an ms-swift plugin does so already.

    The name `rewards` stands for the weighted sum of the configured rewards. `rewards_<key>` stands for one key of the
    registry or of the file that `REWARDS_CONFIG` names.

    >>> from rewards.swift import register
    >>> register()  # doctest: +SKIP
    """
    with loading:
        from swift.rewards import ORM, orms

    for key in (None, *registry(), *read_settings()[0]):
        name = f"rewards_{key}" if key else "rewards"
        orms[name] = type(name, (_Reward, ORM), {"key": key})  # ms-swift logs a reward under its class's name


if "swift" in sys.modules:  # true when ms-swift loads a plugin
    register()
