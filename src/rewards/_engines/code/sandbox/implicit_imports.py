"""The names that the harnesses of APPS, LiveCodeBench and LeetCode put in a program's scope."""

import builtins
import functools
import importlib
import re

_STARRED = """
    string re datetime typing collections heapq bisect copy math random statistics itertools functools operator io sys
    json
"""
"""The modules that the harnesses import with `*`. If two export the same name, the later module wins."""
_MODULES = {*_STARRED.split(), "time", "fractions"}
_THIRD_PARTY_NAMES = {
    "np": ("numpy", ""),
    **{name: ("sortedcontainers", name) for name in ("SortedDict", "SortedList", "SortedSet")},
}
_NAME = re.compile(r"(?<![\w.])([A-Za-z]\w*+)(\.?)")
STARRED = frozenset(_STARRED.split())


def usual_imports(source: str) -> list[tuple[str, str, str]]:
    """Return the imports to add to a program, each as `(name to bind, module, attribute or "")`.

    Only names that the program mentions are imported, because each import costs time in every test. If a name such as
    `bisect` is both a module and a function, it means the module when the program follows it with a dot.

    >>> usual_imports("bisect(xs, random.choice(xs)) + pow(2, 3, 5)")
    [('bisect', 'bisect', 'bisect'), ('random', 'random', '')]
    """
    mentions = set(_NAME.findall(source))
    imports = []
    for name in sorted({name for name, _ in mentions}):
        is_dotted = (name, ".") in mentions
        if name in _MODULES and (is_dotted or name not in _members()):
            imports.append((name, name, ""))
        elif name in _members() and (is_dotted or name != "np"):
            imports.append((name, *_members()[name]))
    return imports


@functools.cache
def _members() -> dict[str, tuple[str, str]]:
    """Map each implicit name to its module and attribute. Names that would shadow a built-in are left out."""
    members: dict[str, tuple[str, str]] = {}
    for home in _STARRED.split():
        module = importlib.import_module(home)
        names = getattr(module, "__all__", None) or dir(module)
        members |= {name: (home, name) for name in names if not hasattr(builtins, name)}
    return members | _THIRD_PARTY_NAMES
