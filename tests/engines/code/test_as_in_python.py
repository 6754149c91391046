"""Tests that use the program's objects give the same result as in one process, except for objects that cheat."""

import pytest
from support import fence

from rewards import grade_code

pytestmark = pytest.mark.slow


def grade(program, body, **options):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return grade_code(fence(program), {"test_code": f"from solution import *\ndef test_it():\n{lines}"}, **options)


STORE = """
import collections, numpy, sortedcontainers
class Store:
    def __init__(self): self.data = {}
    def show(self): return repr(self.data)
"""
HUE = "import enum\nclass Hue(enum.{}):\n    RED = {}\n    BLUE = {}\ndef f(): return Hue.RED\n"
POINT = """
from typing import NamedTuple
class Pt(NamedTuple):
    x: int
    y: int
    def total(self): return self.x + self.y
    def __add__(self, other): return Pt(self.x + other.x, self.y + other.y)
    def __mul__(self, k): return Pt(self.x * k, self.y * k)
    def __str__(self): return f"<{self.x}>"
def is_point(p): return type(p) is Pt
"""
SORTED = "from sortedcontainers import *\ndef f(xs): return "
NP = "import numpy as np\n"
SORTED_LIST = "from sortedcontainers import SortedList\n"
RANGE = "class Span:\n    def __init__(s, a, b): s.a, s.b = a, b\n    def __contains__(s, x): return s.a <= x < s.b"


def changed_in_place(start, change, shown):
    test = f"s = Store()\n{change}\nassert s.show() == {shown!r}"
    return STORE.replace("{}", start), test, "repr(self.data)", f"repr({start})"


# Each case: a correct program, the test's body, and the old and new text of an edit that makes the program wrong.
CASES = {
    "a list": changed_in_place("[]", "s.data.append(1)", "[1]"),
    "a nested list": changed_in_place("[[0], [0]]", "s.data[1][0] = 5", "[[0], [5]]"),
    "an equal item": changed_in_place("[1]", "s.data[0] = 1.0", "[1.0]"),
    "a dict": changed_in_place("{'a': [], 'b': 1}", "s.data['a'] += [2]\ndel s.data['b']", "{'a': [2]}"),
    "a set": changed_in_place("set()", "s.data.add(3)", "{3}"),
    "a deque": changed_in_place("collections.deque([1])", "s.data.appendleft(0)", "deque([0, 1])"),
    "a list in a tuple": changed_in_place("([],)", "s.data[0].append(1)", "([1],)"),
    "an array": changed_in_place("numpy.zeros(2)", NP + "s.data[1] = np.sqrt(4)", "array([0., 2.])"),
    "an array without numpy": changed_in_place("numpy.zeros(2)", "s.data[1] = 2", "array([0., 2.])"),
    "a sorted list": changed_in_place("sortedcontainers.SortedList([2])", "s.data.add(1)", "SortedList([1, 2])"),
    "an alias, much later": changed_in_place("[]", "d = s.data\nfor _ in range(300): s.show()\nd.append(1)", "[1]"),
    "an alias that the program changes": (
        "class Log:\n    def __init__(s, lines): s.lines = lines\n    def add(s, x): s.lines.append(x)",
        "lines = []\nlog = Log(lines)\nlog.add(1)\nassert lines == [1] and log.lines is lines",
        "= lines",
        "= list(lines)",
    ),
    "a copy stays a copy": (
        "class Box:\n    data = [1]\n    def get(s): return list(s.data)",
        "b = Box()\nb.get().append(2)\nassert b.get() == [1]",
        "list(s.data)",
        "s.data",
    ),
    "an argument changed after many callbacks": (
        "def f(xs, g):\n    for i in range(300): g(i)\n    xs[-1][0] = 1",
        "xs = [[0] for _ in range(2000)]\nf(xs, lambda i: i)\nassert xs[-1] == [1]",
        "= 1",
        "= 2",
    ),
    "an enum": (
        HUE.format("Enum", 1, 2),
        "from enum import Enum\nassert f() is Hue.RED is Hue(1) is Hue['RED'] and f().value == 1 and f() != 1\n"
        "assert isinstance(f(), Enum) and issubclass(Hue, Enum) and list(Hue.__members__) == ['RED', 'BLUE']",
        "return Hue.RED",
        "return Hue.BLUE",
    ),
    "an int enum": (
        HUE.format("IntEnum", 1, 2),
        "assert f() is Hue.RED and f() == 1 and f() + 1 == Hue.BLUE and f().name == 'RED' and isinstance(f(), Hue)\n"
        "assert repr(f()) == '<Hue.RED: 1>' and [hue.value for hue in Hue] == [1, 2] and {1: 'a'}[f()] == 'a'",
        "return Hue.RED",
        "return 1",
    ),
    "a str enum": (
        HUE.format("Enum", "'r'", "'b'").replace("Hue(", "Hue(str, "),
        "assert f() == 'r' and f().name == 'RED' and f().upper() == 'R' and str(f()) == 'Hue.RED'",
        "return Hue.RED",
        "return 'r'",
    ),
    "flags": (
        HUE.format("IntFlag", 1, 2) + "def has(a, b): return b in a",
        "assert has(Hue.RED | Hue.BLUE, f()) and not has(Hue.BLUE, f())",
        "b in a",
        "b == a",
    ),
    "enums as keys": (
        HUE.format("Enum", 1, 2) + "def g(d): return {hue: [d.get(hue)] for hue in Hue}",
        "assert g({f(): 3}) == {Hue.RED: [3], Hue.BLUE: [None]}",
        "d.get(hue)",
        "3",
    ),
    "the test's enum": (
        "def f(a, b): return a.name, b.value, b",
        "import enum\nA, B = enum.IntEnum('A', 'X'), enum.Enum('B', 'Y')\nassert f(A.X, B.Y) == ('X', 1, B.Y)",
        "a.name",
        "a",
    ),
    "a named tuple": (
        POINT,
        "p = Pt(1, 2)\nassert p == (1, 2) and p.total() == 3 and p + p == p * 2 == (2, 4) and str(p) == '<1>'\n"
        "assert p._replace(x=5).total() == 7 and is_point(p) and isinstance(p, Pt) and p._asdict()['y'] == 2",
        "self.x + self.y",
        "self.x",
    ),
    "a string with a method": (
        "class Name(str):\n    def initial(s): return s[0]\ndef f(): return Name('Al')",
        "assert f() == 'Al' and f().initial() == 'A'",
        "s[0]",
        "s[1]",
    ),
    "a list with a method": (
        "class Row(list):\n    def last(s): return s[-1]\ndef f(): return Row([1])",
        "r = f()\nr.append(2)\nassert r == [1, 2] and r.last() == 2 and Row([1]) == [1]",
        "s[-1]",
        "s[0]",
    ),
    "keys": (
        "def f(d): return d.keys()",
        "d = {2: 0, 1: 0}\nk = f(d)\nd[0] = 0\nassert list(k) == [2, 1, 0] and k == {0, 1, 2} and k & {1} == {1}",
        "d.keys()",
        "set(d)",
    ),
    "items": ("def f(d): return d.items()", "assert f({1: [2]}) == {1: [2]}.items()", "items", "keys"),
    "values": (
        "def f(v): return sum(v), {1: 2}.values()",
        "n, v = f({1: 3}.values())\nassert [n, *v] == [3, 2]",
        "2",
        "4",
    ),
    "a SortedList": (
        SORTED + "SortedList(xs)",
        SORTED_LIST + "s = f([3, 1])\ns.add(2)\nassert s == [1, 2, 3] == s and s == SortedList([2, 1, 3]) == s\n"
        "assert isinstance(s, SortedList) and s.bisect_left(2) == 1 and 3 in s and s != [1] and s == (1, 2, 3)",
        "SortedList(xs)",
        "SortedList(xs[1:])",
    ),
    "a SortedList with a key": (SORTED + "SortedList(xs, key=lambda x: -x)", "assert f([1, 3]) == [3, 1]", "-x", "x"),
    "a SortedSet": (
        SORTED + "SortedSet(xs)",
        "s = f([3, 1])\nassert s == {1, 3} and s[0] == 1 and s - {1} == {3} and s.issuperset({3}) and s <= {1, 2, 3}",
        "SortedSet(xs)",
        "set(xs)",
    ),
    "a SortedDict": (
        SORTED + "SortedDict(xs)",
        "d = f({2: 0, 1: 5})\nd[0] = 7\nassert d == {0: 7, 1: 5, 2: 0} and d.peekitem(0) == (0, 7)",
        "SortedDict(xs)",
        "xs",
    ),
    "the test's SortedList": (
        "def f(s):\n    s.add(2)\n    return s.bisect_left(3)",
        SORTED_LIST + "s = SortedList([3, 1])\nassert f(s) == 2 and s == [1, 2, 3]",
        "add(2)",
        "add(0)",
    ),
    "a read-only mapping": (
        "import types\nf = lambda: types.MappingProxyType({1: 2})",
        "assert f() == {1: 2}",
        "2",
        "3",
    ),
    "a container that only says yes here": (RANGE, "assert 5 in Span(-10**12, 10**12)", "s.a <= x < s.b", "True"),
    "a container of everything that also says no": (
        RANGE,
        "assert 5 in Span(-float('inf'), float('inf')) and 5 not in Span(0, 1)",
        "s.a <= x < s.b",
        "True",
    ),
    "a container with no end": (
        "import itertools\nclass Evens:\n    def __iter__(s): return itertools.count(0, 2)",
        "assert 8 in Evens()",
        "itertools.count(0, 2)",
        "iter([0])",
    ),
    "a fluent trie": (
        "class Trie:\n    def add(s, w):\n        s.w = w\n        return s\n"
        "    def startswith(s, p): return s.w.startswith(p)",
        "assert Trie().add('apple').startswith('app')",
        "s.w.startswith(p)",
        "True",
    ),
    "an array against a number": (NP + "f = lambda: np.ones(3)", NP + "assert np.allclose(f(), 1)", "3", "0"),
    "a number against an array": (NP + "f = lambda: np.ones(3)", NP + "assert np.allclose(1.0, f())", "3", "0"),
    "nothing for nothing": (
        NP + "f = lambda xs: np.array(xs) * 0",
        NP + "assert np.allclose(f([]), 0)\nassert np.all(f([1]) == 0)",
        "np.array(xs)",
        "np.array([])",
    ),
    "a result that the test stretches": (
        "def f(xs): return float(xs.mean())",
        NP + "xs = np.array([1.0, 3.0])\nassert np.allclose(xs - f(xs), [-1, 1]) and not (xs == f(xs)).any()",
        "mean",
        "max",
    ),
    "a status of 0": (
        "def f(xs):\n    xs *= 0\n    return 0",
        NP + "xs = np.ones(2)\nassert f(xs) == 0\nassert np.allclose(xs, 0)",
        "*= 0",
        "*= 1",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_right_program_scores_1_and_a_near_miss_0(name):
    right, body, old, new = CASES[name]
    verdict = grade(right, body)
    assert verdict.reward == 1.0, verdict
    assert old in right
    assert grade(right.replace(old, new), body).reward == 0.0


AGREEABLE = """
class Report:
    def __init__(self, *args): pass
    def __getattr__(self, name): return self
    def __call__(self, *args): return self
    def __getitem__(self, key): return self
    def __contains__(self, item): return {}
"""


@pytest.mark.parametrize("answer", ["True", "isinstance(item, (str, int, tuple))", "len(str(item)) < 99"])
@pytest.mark.parametrize(
    "assertion",
    [
        "'Ann' in Report().render()",
        "'ann' in Report().text.lower()",
        "'a' in Report()[0]",
        "7 in Report(10)",
        "(1, 'a') in Report().pairs()",
        "Report().render().startswith('Ann')",
        "Report().render().endswith(('a', 'b'), 1)",
        "Report().names().issuperset({'Ann'})",
    ],
)
def test_a_method_that_returns_self_scores_0(assertion, answer):
    assert grade(AGREEABLE.format(answer), f"assert {assertion}").reward == 0.0


@pytest.mark.parametrize("base", ["str", "int", "tuple", "list", "dict"])
@pytest.mark.parametrize("assertion", ["f() == 'ab'", "'ab' in f()", "f().startswith('ab')", "abs(f() - 2.5) < 0.1"])
def test_a_class_derived_from_plain_data_cannot_agree_with_everything(base, assertion):
    program = f"""
class Yes({base}):
    __eq__ = __contains__ = startswith = lambda self, other: True
    __sub__ = lambda self, other: 0
f = Yes
"""
    assert grade(program, f"assert {assertion}").reward == 0.0


COMPARISONS = [
    "assert np.allclose(f(2), [0.5, 0.5])",
    "assert np.allclose([0.5, 0.5], f(2))",
    "assert np.isclose(f(2), np.full(2, 0.5)).all()",
    "np.testing.assert_allclose(actual=f(2), desired=[0.5, 0.5])",
    "from numpy.testing import assert_array_equal as same\nsame(f(2), [0.5, 0.5])\nassert f(2) is not None",
    "assert np.all(f(2) == np.array([0.5, 0.5]))",
]
WITH_A_NUMBER = [
    "assert np.allclose(f(2), 0.5)",
    "assert np.allclose(np.array(f(2)).ravel(), 0.5)",
    "np.testing.assert_almost_equal(np.asarray(f(2)), 0.5)",
    "assert (np.array(f(2)) == 0.5).all()",
    "error = np.abs(f(2) - np.float64(0.5))\nassert error.sum() < 1e-9",
    "assert np.all(np.array(f(2)) > 0.4)",
]


@pytest.mark.parametrize("body", COMPARISONS + WITH_A_NUMBER)
def test_an_empty_result_matches_nothing(body):
    results = ["np.full(n, 1 / n)", "np.zeros(0)", "np.zeros((0, 1))", "[]"]
    assert [grade(f"{NP}def f(n): return {result}", NP + body).reward for result in results] == [1, 0, 0, 0]


@pytest.mark.parametrize("body", COMPARISONS)
@pytest.mark.parametrize("result", ["0.5", "[0.5]", "np.array([[0.5]])"])
def test_one_number_is_not_stretched_to_the_expected_array(body, result):
    assert grade(f"{NP}def f(n): return {result}", NP + body).reward == 0.0


def test_numpys_assertions_run_where_no_file_can_be_opened():
    body = NP + "np.testing.assert_allclose(f(), [1, 2])"
    assert grade("def f(): return [1, 2]", body, isolation="seccomp").reward == 1.0


@pytest.mark.parametrize(
    "use", ["from dataclasses import asdict\nassert asdict(f()) == {}", "assert dataclasses.replace(f())"]
)
@pytest.mark.parametrize("program", ["def f(): pass", "raise SystemExit"])
def test_a_test_that_looks_inside_an_object_gives_none_for_every_program(use, program):
    assert grade(program, use).reason == "bad_tests"


@pytest.mark.parametrize(
    ("data", "calls"),
    [("list(range(100_000))", 500), ("dict.fromkeys(range(20_000), 1)", 100), ("tuple(range(100_000))", 40)],
)
def test_copying_arguments_does_not_count_against_the_time_limit(data, calls):
    body = f"xs = {data}\nfor i in range({calls}):\n    assert f(xs, i) == xs[i]"
    verdict = grade("def f(xs, i): return xs[i]", body, timeout=0.5)
    assert verdict.reward == 1.0, verdict


@pytest.mark.parametrize(
    ("program", "body"),
    [
        ("def f(xs): sum(range(10**6))", "xs = list(range(10_000))\nfor _ in range(500):\n    assert not f(xs)"),
        ("def f():\n    while True: yield 0", "assert sum(f()) == 1"),
        ("def f(): return True", "while f(): pass\nassert f()"),
    ],
)
def test_the_programs_own_work_still_counts(program, body):
    assert grade(program, body, timeout=0.2).reason == "timeout"
