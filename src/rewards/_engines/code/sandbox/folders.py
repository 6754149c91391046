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
    """Yield a temporary folder that a confined process can use as its working directory, whatever its user.

    The folder is writable by everyone, but its parent is private, so other users cannot reach it by its path.
    """
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as closed:
        folder = Path(closed, "open")
        folder.mkdir()
        folder.chmod(0o777)
        yield folder


def remove_folders() -> None:
    """Remove this process's folders. They are found by prefix, which includes any that are half created or removed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)
