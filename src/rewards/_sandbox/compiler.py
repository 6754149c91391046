"""In a supervisor: compile C++. The compiler reads a policy's text, so it is confined like a program."""

import contextlib
import fcntl
import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from . import confine
from .jobs import BUILD_LIMITS, MAX_DETAIL_CHARS, Files, Limits
from .native import Command, Native, path_of
from .processes import encoded

CONTEST = ("-DONLINE_JUDGE", "-O2", "-std=c++17", "-pipe")
OLYMPIAD = ("-DEVAL", "-O2", "-std=gnu++17", "-pipe")

_QUICKER = ("--param=ggc-min-heapsize=262144", "-fno-use-linker-plugin")
"""No collection of garbage for a small program, and no search for link-time code. The binary is the same."""
_HEADER = "bits/stdc++.h"
# A precompiled header is used only if it comes first. Moving it before other standard headers changes nothing.
_AFTER_OTHER_HEADERS = re.compile(
    r"(?:\s++|//[^\n\\]*+\n|#include *+<(?!bits/s)[\w./+]++>)*+#include *+<bits/stdc\+\+\.h>"
)
_PARTS_OF_A_COMPILER = ("bin", "include", "lib", "lib64", "libexec")
_FIRST_ERROR = re.compile(r"(?:error|undefined reference|out of memory|exhausted)\b.*")


class CompileError(Exception):
    pass


class Compiler(NamedTuple):
    path: str
    cache: str
    """The folder for precompiled headers."""
    limits: Limits
    """For a policy's text."""
    confined: bool

    @property
    def libraries(self) -> list[str]:
        """What its binaries may read."""
        return [*confine.SYSTEM_FILES, *(str(self._prefix / part) for part in ("lib", "lib64"))]

    @property
    def _prefix(self) -> Path:
        return Path(self.path).resolve().parent.parent

    def program(self, name: str, source: str, flags: Sequence[str], beside: Mapping[str, bytes] = {}) -> bytes:
        """A policy's program as a binary. It is linked with any object files among those beside it."""
        objects = [path for path in beside if path.endswith(".o")]
        first = ["-include", _HEADER] if _AFTER_OTHER_HEADERS.match(source) else []
        with self._precompiled(flags, source) as search:
            arguments = [*flags, *_QUICKER, *search, *first, "-s", name, *objects]
            return self._run(arguments, {**beside, name: encoded(source)}, self.limits)

    @functools.lru_cache(maxsize=32)  # noqa: B019 (a few small tuples)
    def part_of_a_task(self, name: str, files: Files, *flags: str) -> bytes:
        """A data set's own grader, checker or manager, which many programs share."""
        folders = [
            argument
            for path in sorted({os.path.dirname(path) for path, _ in files})
            for argument in ("-I", path or ".")
        ]
        return self._run([*flags, *folders, name], {path: encoded(text) for path, text in files}, BUILD_LIMITS)

    def _run(self, arguments: Sequence[str], files: Mapping[str, bytes], limits: Limits) -> bytes:
        with open_folder() as folder:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            for path in folder.rglob("*"):
                path.chmod(0o755)
            homes = dict.fromkeys([self._prefix, Path("/usr")])
            command = Command(
                [self.path, *arguments, "-fmax-errors=1", "-w", "-o", "result"],
                self.confined,
                [
                    *confine.LIBRARIES,
                    self.cache,
                    *(str(home / part) for home in homes for part in _PARTS_OF_A_COMPILER),
                ],
                [str(folder)],
                str(folder),
                {"PATH": os.pathsep.join(str(home / "bin") for home in homes), "TMPDIR": "."},
                is_compiler=True,
            )
            ending = Native(command, limits).finish()
            if ending.past_a_limit:
                raise CompileError(f"the compiler ended with {ending.past_a_limit.reason}")
            if ending.code:
                messages = ending.output.decode(errors="replace").strip() or ending.error.detail
                raise CompileError((_FIRST_ERROR.findall(messages) or [messages])[0][:MAX_DETAIL_CHARS])
            return (folder / "result").read_bytes()

    @contextlib.contextmanager
    def _precompiled(self, flags: Sequence[str], source: str) -> Iterator[list[str]]:
        """The arguments that find the header. By a descriptor, since the way to the cache may be closed to others."""
        folder = self._header_folder(tuple(flags)) if _HEADER in source else None
        if folder is None:
            yield []
            return
        descriptor = os.open(folder, os.O_PATH)
        try:
            yield ["-I", path_of(descriptor)]
        finally:
            os.close(descriptor)

    def _header_folder(self, flags: tuple[str, ...]) -> Path | None:
        binary = os.stat(self.path)
        identity = repr((os.path.realpath(self.path), binary.st_size, binary.st_mtime_ns, flags))
        folder = Path(self.cache, hashlib.sha256(identity.encode()).hexdigest()[:16])
        header, compiled = folder / _HEADER, folder / f"{_HEADER}.gch"
        if compiled.exists():
            return folder
        try:
            header.parent.mkdir(parents=True, exist_ok=True)
            with open(folder / "lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # one rank builds it, and the others wait
                if not compiled.exists():
                    header.write_text(f"#include_next <{_HEADER}>\n")  # for where the compiled one cannot be used
                    unfinished = folder / f"unfinished-{os.uname().nodename}"
                    source = {"all.h": f"#include <{_HEADER}>\n".encode()}
                    unfinished.write_bytes(self._run([*flags, "-x", "c++-header", "all.h"], source, BUILD_LIMITS))
                    for path in (folder, header.parent, header, unfinished):
                        path.chmod(0o755)
                    unfinished.replace(compiled)
        except (OSError, CompileError):  # such as a home that is read-only; it only makes compiling slower
            return None
        return folder


@contextlib.contextmanager
def open_folder() -> Iterator[Path]:
    """A folder that a process of any user can use if it starts there, and that no other can reach."""
    with tempfile.TemporaryDirectory(prefix="rewards-") as closed:
        folder = Path(closed, "open")
        folder.mkdir()
        folder.chmod(0o777)
        yield folder
