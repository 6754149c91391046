"""In a supervisor: compile C++. The compiler's input is the policy's text, so it is confined like a program."""

import contextlib
import errno
import fcntl
import functools
import hashlib
import os
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from . import confine
from .jobs import BUILD_LIMITS, MAX_DETAIL_CHARS, Files, Limits
from .native import Command, Native, open_folder, path_of
from .processes import encoded

CONTEST = ("-DONLINE_JUDGE", "-O2", "-std=c++17", "-pipe")
OLYMPIAD = ("-DEVAL", "-O2", "-std=gnu++17", "-pipe")

_FAST_COMPILE_FLAGS = ("--param=ggc-min-heapsize=262144", "-fno-use-linker-plugin")
"""Flags that speed up g++ and leave the binary unchanged: less garbage collection, and no link-time plugin."""
_HEADER = "bits/stdc++.h"
# g++ uses a precompiled header only if it is included first. This matches a program in which only comments and other
# system headers precede it. Including it first then does not change the program's meaning.
_AFTER_OTHER_HEADERS = re.compile(
    r"""
    (?:
        \s++
        | //[^\n\\]*+\n                        # a line comment
        | \#include[ ]*+<(?!bits/s)[\w./+]++>  # another header, such as <vector>
    )*+
    \#include[ ]*+<bits/stdc\+\+\.h>
    """,
    re.VERBOSE,
)
_TOOLCHAIN_FOLDERS = ("bin", "include", "lib", "lib64", "libexec")
_FIRST_ERROR = re.compile(r"(?:error|undefined reference|out of memory|exhausted)\b.*")
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT)
_unbuildable_headers: set[Path] = set()


class CompileError(Exception):
    pass


def is_out_of_room(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in _OUT_OF_ROOM


class Compiler(NamedTuple):
    path: str
    cache: str
    """The folder for precompiled headers."""
    limits: Limits
    """The limits for compiling a policy's program."""
    confined: bool

    @property
    def libraries(self) -> list[str]:
        """The paths that a compiled binary may read."""
        return [*confine.SYSTEM_FILES, *(str(self._prefix / part) for part in ("lib", "lib64"))]

    @property
    def _prefix(self) -> Path:
        return Path(self.path).resolve().parent.parent

    def program(self, name: str, source: str, flags: Sequence[str], beside: Mapping[str, bytes] = {}) -> bytes:
        """Compile a policy's program, and return the binary.

        `beside` holds other files for the build folder, by path. The object files among them are linked in.
        """
        objects = [path for path in beside if path.endswith(".o")]
        first = ["-include", _HEADER] if _AFTER_OTHER_HEADERS.match(source) else []
        arguments = [*flags, *_FAST_COMPILE_FLAGS, *first, "-s", name, *objects]
        with contextlib.ExitStack() as stack:
            if _HEADER in source and (folder := self._header_folder(tuple(flags))):
                # Pass the folder as a descriptor, because the compiler's user may lack access to the cache's parents.
                descriptor = os.open(folder, os.O_PATH)
                stack.callback(os.close, descriptor)
                arguments += ["-I", path_of(descriptor)]
            return self._run(arguments, {**beside, name: encoded(source)}, self.limits)

    @functools.lru_cache(maxsize=32)  # noqa: B019 (a few small tuples)
    def part_of_a_task(self, name: str, files: Files, *flags: str) -> bytes:
        """Compile a task's own grader, checker or manager. The result is cached, because many programs share it."""
        folders = sorted({f"-I{os.path.dirname(path) or '.'}" for path, _ in files})
        return self._run([*flags, *folders, name], {path: encoded(text) for path, text in files}, BUILD_LIMITS)

    def _run(self, arguments: Sequence[str], files: Mapping[str, bytes], limits: Limits) -> bytes:
        """Run the compiler in a new folder that holds `files`, and return the content of its output file."""
        with open_folder() as folder:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            for path in folder.rglob("*"):
                path.chmod(0o755)
            homes = dict.fromkeys([self._prefix, Path("/usr")])
            toolchain = [str(home / part) for home in homes for part in _TOOLCHAIN_FOLDERS]
            command = Command(
                [self.path, *arguments, "-fmax-errors=1", "-w", "-o", "result"],
                self.confined,
                readable=[*confine.LIBRARIES, self.cache, *toolchain],
                writable=[str(folder)],
                folder=str(folder),
                environment={"PATH": os.pathsep.join(str(home / "bin") for home in homes), "TMPDIR": "."},
                is_compiler=True,
            )
            ending = Native(command, limits).finish()
            if ending.past_a_limit:
                raise CompileError(f"the compiler ended with {ending.past_a_limit.reason}")
            if ending.code:
                messages = ending.output.decode(errors="replace").strip() or ending.error.detail
                for number in _OUT_OF_ROOM:
                    # A program can fake this message with `#error`, so the runner checks the free space.
                    if os.strerror(number) in messages:
                        raise OSError(number, os.strerror(number))
                first_error = _FIRST_ERROR.search(messages)
                raise CompileError((first_error[0] if first_error else messages)[:MAX_DETAIL_CHARS])
            return (folder / "result").read_bytes()

    def _header_folder(self, flags: tuple[str, ...]) -> Path | None:
        """Return the folder of the header that is precompiled with these flags, or `None` if it cannot be built."""
        binary = os.stat(self.path)
        identity = repr((os.path.realpath(self.path), binary.st_size, binary.st_mtime_ns, flags))
        folder = Path(self.cache, hashlib.sha256(identity.encode()).hexdigest()[:16])
        if _is_intact(folder):
            return folder
        if folder in _unbuildable_headers:
            return None
        try:
            (folder / _HEADER).parent.mkdir(parents=True, exist_ok=True)
            with open(folder / "lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # one rank builds it, and the others wait
                if not _is_intact(folder):
                    self._build_header(folder, flags)
        except (OSError, CompileError):
            # The cache may be read-only, for example. Programs still compile without the header, only more slowly.
            _unbuildable_headers.add(folder)
            return None
        return folder

    def _build_header(self, folder: Path, flags: tuple[str, ...]) -> None:
        header, unfinished = folder / _HEADER, folder / f"unfinished-{os.uname().nodename}"
        source = {"all.h": f"#include <{_HEADER}>\n".encode()}
        try:
            unfinished.write_bytes(self._run([*flags, "-x", "c++-header", "all.h"], source, BUILD_LIMITS))
            # g++ falls back to this file when it cannot use the precompiled one.
            header.write_text(f"#include_next <{_HEADER}>\n")
            for path in (folder, header.parent, header, unfinished):
                path.chmod(0o755)
            unfinished.replace(folder / f"{_HEADER}.gch")
        finally:
            unfinished.unlink(missing_ok=True)
        (folder / "checksums").write_bytes(_checksums(folder))


def _is_intact(folder: Path) -> bool:
    """Whether the precompiled header matches its checksums. g++ reports a damaged one as an error in the program."""
    with contextlib.suppress(OSError):
        return (folder / "checksums").read_bytes() == _checksums(folder)
    return False


def _checksums(folder: Path) -> bytes:
    files = {path: path.stat() for path in (folder / _HEADER, folder / f"{_HEADER}.gch")}
    return b" ".join(b"%08x" % _checksum(path, (stat.st_size, stat.st_ctime_ns)) for path, stat in files.items())


@functools.lru_cache(maxsize=8)
def _checksum(path: Path, version: tuple[int, int]) -> int:
    """Return the file's CRC-32. `version` is only a cache key, so that the file is read again when it changes."""
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
