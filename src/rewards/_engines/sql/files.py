"""Find a database file by its `db_id`, in a folder that it cannot lead out of."""

import os
import re
from pathlib import Path

from .jobs import Database

_LAYOUT = "<db_id>/<db_id>.sqlite"
_PLAIN_NAME = re.compile(r"(?!\.)[^/\\:\0\ud800-\udfff]+")
_MAX_NAME_BYTES = 240


def checked_folder(folder: object) -> str:
    """Return the absolute path of a folder of databases. Raises if it is missing or holds none."""
    if not isinstance(folder, (str, os.PathLike)):
        raise TypeError(f"`databases` must be the path of a folder, not {folder!r:.60}.")
    path = Path(folder).expanduser().absolute()
    if not any(path.glob("*/*.sqlite")):
        fault = "holds no database" if path.is_dir() else "is not a folder"
        raise ValueError(
            f"`databases` is {str(path)!r}, which {fault}. Download the data set's databases, and set `databases` to "
            f"the folder that holds {_LAYOUT}."
        )
    return str(path)


def database_file(folder: str | None, db_id: str) -> Database | ValueError:
    """Return the database, or the fault of a row that names none. A fault of the folder or the disk is raised."""
    if folder is None:
        raise ValueError(
            f"A row has the `db_id` {db_id!r:.60}, but no folder of databases is set. Pass the folder that holds "
            f"{_LAYOUT} as `databases`: `get_sql_reward(databases=...)`, `sql: {{databases: ...}}` in YAML, or "
            "`--set sql.databases=...` in a command."
        )
    if not _PLAIN_NAME.fullmatch(db_id) or len(db_id.encode()) > _MAX_NAME_BYTES:
        return ValueError(f"its `db_id` is not a plain name: {db_id!r:.60}")
    path = Path(folder, db_id, f"{db_id}.sqlite")
    if not path.is_file():
        checked_folder(folder)  # it may be missing on this machine, though the reward was built on one that has it
        return ValueError(f"its database is missing: {path}")
    log = Path(f"{path}-wal")
    if log.exists() and log.stat().st_size:
        return ValueError(f"its database has changes that would not be read. Close the program that writes it: {log}")
    return Database(str(path), path.stat().st_mtime_ns)
