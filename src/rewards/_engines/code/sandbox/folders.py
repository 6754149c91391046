"""In a supervisor: temporary folders, which are removed even if the supervisor is told to stop."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

_PREFIX = f"rewards-{os.urandom(8).hex()}-"


@contextlib.contextmanager
def open_folder() -> Iterator[Path]:
    """A folder that a process of any user can use if it starts there, and that no other can reach."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as closed:
        folder = Path(closed, "open")
        folder.mkdir()
        folder.chmod(0o777)
        yield folder


def remove_folders() -> None:
    """Remove this process's folders. They are found by name, so one that is half made or half removed is found too."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)
