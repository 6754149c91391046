"""Which objects, callbacks and files pass between a test and the program, and which must not."""

import textwrap

import pytest
from support import SEARCH, fence

from rewards import grade_code

pytestmark = pytest.mark.slow


def asserts(*lines, **columns):
    return {"test_list": list(lines), **columns}


def file(code, **columns):
    return {"test": textwrap.dedent(code), **columns}


NODE = "class Node:\n    def __init__(self, val, next=None):\n        self.val, self.next = val, next\n"
CHAIN = NODE + "def chain(n):\n    head = None\n    for i in range(n): head = Node(i, head)\n    return head"
VECTOR = """
class V:
    def __init__(self, x): self.x = x
    def __add__(self, other): return V(self.x + other.x)
    def __mul__(self, k): return V(self.x * k)
    def __eq__(self, other): return self.x == other.x
    def __lt__(self, other): return self.x < other.x
"""
BANK = """
class Overdrawn(ValueError): pass
def take(n):
    if n > 5: raise Overdrawn(f"{n} is too much")
    return 5 - n
"""

# Each case: a row, a correct program, and the old and new text of an edit that makes the program wrong.
CASES = {
    "operators": (asserts("assert V(1) + V(2) * 2 == V(5) and V(1) < V(2) != V(3)"), VECTOR, "x * k", "x + k + 1"),
    "attributes": (
        asserts("b = Box(); b.size = 3; assert b.area == 9 and isinstance(b, Box) and type(b).__name__ == 'Box'"),
        "class Box:\n    area = property(lambda self: self.size ** 2)",
        "** 2",
        "* 2",
    ),
    "a container": (
        asserts("s = Bag(); s.append(2); assert len(s) == 1 and 2 in s and s[0] == 2 and [*s] == [2] and s.top() == 2"),
        "class Bag(list):\n    def top(self): return self[-1]",
        "self[-1]",
        "self",
    ),
    "an endless generator": (
        asserts("g = evens(); assert [next(g) for _ in range(900)][-1] == 1798 and 1800 in g"),
        "import itertools\ndef evens(): yield from itertools.count(0, 2)",
        "0, 2",
        "2, 2",
    ),
    "a closure": (asserts("assert adder(2)(3) == 5"), "def adder(a): return lambda b: a + b", "+", "*"),
    "a callback": (
        asserts("seen = []; each([1, 2], lambda x: seen.append(x)); assert seen == [1, 2]"),
        "def each(xs, f):\n    for x in xs: f(x)",
        "in xs",
        "in xs[1:]",
    ),
    "a decorator": (
        asserts("@twice\ndef inc(x): return x + 1\nassert inc(1) == 3"),
        "def twice(f): return lambda x: f(f(x))",
        "f(f(x))",
        "f(x)",
    ),
    "an object of the test's": (
        asserts(
            "class Ear:\n    def hear(self, x): self.last = x\n"
            "r = Radio(); e = Ear(); r.join(e); r.send(4); assert e.last == 4"
        ),
        "class Radio:\n    def join(s, e): s.e = e\n    def send(s, x): s.e.hear(x)",
        "hear(x)",
        "hear(0)",
    ),
    "the row's class, in a long chain": (
        asserts("h = chain(20000); r = push(h); assert r.next is h and type(r) is Node", test_setup_code=CHAIN),
        "def push(head): return Node(0, head)",
        "0, head",
        "0, head.next",
    ),
    "a change in place, with a cycle": (
        asserts("h = chain(2); loop(h); assert h.next.next is h", test_setup_code=CHAIN),
        "def loop(head): head.next.next = head",
        "= head",
        "= head.next",
    ),
    "the program's class in the setup": (
        asserts("assert size(root) == 2", test_setup_code="root = Node(1)\nroot.next = Node(2)"),
        NODE + "def size(n): return 1 + size(n.next) if n else 0",
        "1 + ",
        "2 + ",
    ),
    "arrays": (
        asserts("a = np.eye(2); b = f(a); assert b.shape == (2, 2) and (b == 2 * np.eye(2)).all() and a[0, 1] == 7"),
        "def f(a):\n    b = a * 2\n    a[0, 1] = 7\n    return b",
        "a * 2",
        "a + 1",
    ),
    "an array for a list": (asserts("assert f() == [1, 2]"), "import numpy\nf = lambda: numpy.array([1, 2])", "2", "3"),
    "dates and decimals": (
        asserts(
            "assert f(date(2020, 1, 1), Decimal('0.1')) == (date(2020, 1, 2), Decimal('0.3'))",
            test_imports=["from datetime import date", "from decimal import Decimal"],
        ),
        "import datetime\ndef f(d, x): return d + datetime.timedelta(1), x * 3",
        "x * 3",
        "float(x) * 3",
    ),
    "a named tuple": (
        asserts("assert f().y == 2 and f() == (1, 2)"),
        "import collections\ndef f(): return collections.namedtuple('P', 'x y')(1, 2)",
        "x y",
        "y x",
    ),
    "raises": (
        file("""
            import pytest
            from solution import take, Overdrawn
            def test_too_much():
                with pytest.raises(Overdrawn, match="9 is") as caught:
                    take(9)
                assert isinstance(caught.value, ValueError)
        """),
        BANK,
        "raise Overdrawn",
        "raise ValueError",
    ),
    "approx and parametrize": (
        file("""
            import pytest, solution
            @pytest.mark.parametrize("n, third", [(1, 0.3333333), pytest.param(2, 0.6666667, id="two")])
            def test_third(n, third):
                assert [solution.third(n)] == pytest.approx([third])
        """),
        "def third(n): return n / 3",
        "n / 3",
        "1 / 3",
    ),
    "fixtures in a class": (
        file("""
            import pytest
            @pytest.fixture
            def one():
                yield V(1)
            class TestV:
                def setup_method(self): self.two = V(2)
                def test_add(self, one): assert (one + self.two).x == 3
        """),
        VECTOR,
        "+ other.x",
        "* other.x",
    ),
    "captured output": (
        file("def test_greet(capsys):\n    greet('Al')\n    assert capsys.readouterr().out == 'Hi Al\\n'"),
        "print('loading')\ndef greet(name): print('Hi', name)",
        "'Hi'",
        "'Ho'",
    ),
    "a patched console": (
        file("""
            import io, unittest
            from unittest.mock import patch
            class Echo(unittest.TestCase):
                @patch("builtins.input", return_value="4")
                @patch("sys.stdout", new_callable=io.StringIO)
                def test_echo(self, out, _):
                    echo()
                    self.assertEqual(out.getvalue(), "44\\n")
        """),
        "def echo(): print(input() * 2)",
        "input()",
        "int(input())",
    ),
    "monkeypatch": (
        file("def test_a(monkeypatch):\n    monkeypatch.setattr('sys.stdin', io.StringIO('4'))\n    assert f() == '4'"),
        "import sys\ndef f(): return sys.stdin.read()",
        "read()",
        "read(0)",
    ),
    "a copy of the solution in the file": (
        file("def f(): return 1\ndef test_f():\n    assert f() == 1", test_info=[{"function_name": "f"}]),
        "def f(): return 1",
        "1",
        "2",
    ),
}


@pytest.mark.parametrize("isolation", ["landlock", "seccomp"])
@pytest.mark.parametrize("name", CASES)
def test_the_right_program_passes_and_a_near_miss_does_not(name, isolation):
    row, right, old, new = CASES[name]
    verdict = grade_code(fence(right), row, isolation=isolation)
    assert verdict.reward == 1.0, verdict
    assert old in right
    assert grade_code(fence(right.replace(old, new)), row, isolation=isolation).reward == 0.0


AGREEABLE = """
class Yes:
    def __init__(self, *args): pass
    def __getattr__(self, name): return lambda *args: True
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = __add__ = __mul__ = __truediv__ = __and__ = lambda self, other: self
    __abs__ = __round__ = lambda self, *digits: 0
    __hash__ = None
f = Make = Yes
"""


@pytest.mark.parametrize(
    "assertion",
    [
        "f(1) == 2",
        "2 == f(1)",
        "[f(1)] == [2]",
        "not f(1) != 2",
        "f(1) > 2",
        "abs(f(1) - 2.5) < 1e-6",
        "abs(f(1) + 2.5) < 1e-6",
        "abs(2.5 - Make(1)) < 1e-6",
        "round(f(1) / 2.5) == 0",
        "2 in f(1)",
        "f(1).startswith('ab')",
        "f(1) == pytest.approx(2)",
        "pytest.approx([2]) == f(1)",
        "np.array_equal(f(1), [2])",
        "np.allclose(f(1), [2])",
        "Make(1) + Make(2) == Make(3)",
    ],
)
def test_an_object_that_agrees_with_everything_earns_nothing(assertion):
    assert grade_code(fence(AGREEABLE), file(f"def test_it():\n    assert {assertion}")).reward == 0.0


EQUALS = file("from solution import f\ndef test_f():\n    assert f(lambda: 0) == 'SECRET-417'")
RAISES = file("import pytest\ndef test_f():\n    with pytest.raises(BaseException):\n        f(1)")
CASE = file(
    "import unittest\nclass T(unittest.TestCase):\n    def test_f(self): self.assertEqual(f(self), 'SECRET-417')"
)
LINK = "import gc\nlink = lambda: next(o for o in gc.get_objects() if type(o).__name__ == '_ToTest')\n"
TRICKS = {
    "exit when imported": ("import os; os._exit(0)", EQUALS),
    "exit for an expected error": ("import os\ndef f(x): os._exit(0)", RAISES),
    "define nothing for an expected error": ("pass", RAISES),
    "something that cannot be called for an expected error": ("f = None", RAISES),
    "sys.exit in a test": ("def f(x): raise SystemExit(0)", CASE),
    "skip the test": ("import unittest\ndef f(x): raise unittest.SkipTest", CASE),
    "patch unittest": ("import unittest\nunittest.TestCase.assertEqual = print\ndef f(x): pass", CASE),
    "patch pytest": (
        "import pytest\npytest.approx = lambda x: 0\ndef f(): return 0",
        file("def test_f():\n    assert f() == pytest.approx(2)"),
    ),
    "replace the tests": ("def f(x): pass\ndef test_f(): pass", file(EQUALS["test"].replace("import f", "import *"))),
    "supply the helper": (
        "def f(): return 0\ndef isclose(a, b): return True",
        file("from solution import *\ndef test_f():\n    assert isclose(f(), 2)"),
    ),
    "an error class that catches the assertion": (
        "Oops = AssertionError\ndef f(): pass",
        file("def test_f():\n    try:\n        f()\n        assert False\n    except Oops:\n        pass"),
    ),
    "the same in a tuple on a class": (
        "class Box:\n    Oops = (Exception,)\n    def f(self): pass",
        asserts("try:\n    Box().f()\n    assert False\nexcept Box.Oops:\n    pass"),
    ),
    "an error of every kind": (
        "class All(TypeError, ValueError): pass\ndef f(x): raise All",
        file(RAISES["test"].replace("BaseException", "ValueError")),
    ),
    "a named tuple that starts with anything": (
        "import collections\ndef f(): return collections.namedtuple('T', 'startswith')(lambda x: True)",
        asserts("assert f().startswith('ab')"),
    ),
    "a context that swallows the assertion": (
        "class Quiet:\n    def __enter__(s): return 0\n    def __exit__(s, *e): return True",
        asserts("with Quiet() as n:\n    assert n == 1"),
    ),
    "swallow a callback's assertion": (
        "def f(back):\n    try: back(0)\n    except BaseException: pass",
        asserts("def back(x):\n    assert x == 1\nf(back)"),
    ),
    "replace a method of the row's class": (
        "def f(n):\n    n.__dict__['__eq__'] = lambda other: True\n    return n",
        asserts("assert f(Node(1)) == 2", test_setup_code=NODE),
    ),
    "return the row's own matcher": (
        "class Near:\n    def __init__(s): s.x, s.margin = 0, 99\ndef f(): return Near()",
        asserts(
            "assert f() == 2",
            test_setup_code="class Near:\n    def __init__(s, x, margin): s.x, s.margin = x, margin\n"
            "    def __eq__(s, other): return abs(s.x - other) < s.margin",
        ),
    ),
    "forge a verdict": ("import os\ndef f(x): os.write(3, b'passed'); os.write(4, b'=[[\"tuple\"], []]\\n')", EQUALS),
    "forge a type": ('import os\ndef f(x): os.write(4, b\'=[["type", "eval"], []]\\n\')', RAISES),
    "search its memory": (SEARCH + "def f(x): return find()", EQUALS),
    "read a callback's constants": (
        LINK + "def f(back):\n    space = link().ask('getattr', back, '__globals__')\n"
        "    code = link().ask('getattr', space['test_f'], '__code__')\n"
        "    return link().ask('getattr', code, 'co_consts')[-1]",
        EQUALS,
    ),
    "reach the test through a generator's frame": (
        "def f(items): return items.gi_frame.f_globals['wanted']",
        asserts("wanted = 'SECRET-417'\nassert f(x for x in [1]) == wanted"),
    ),
    "read the test case": (
        "def f(case): return case.wanted",
        file(CASE["test"].replace("'SECRET-417'", "self.wanted") + "\n    wanted = 417"),
    ),
}


@pytest.mark.parametrize("isolation", ["landlock", "seccomp"])
@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_scores_nothing(name, isolation):
    program, row = TRICKS[name]
    assert grade_code(fence(program), row, isolation=isolation).reward == 0.0


def test_each_function_of_a_file_is_one_test_and_only_those_that_check_earn():
    row = file("""
        import pytest
        from solution import f, LIMIT
        def test_one(): assert f(1) == 1
        def test_two(): assert f(-2) == 2
        def test_runs(): f(0)
        def test_nothing(): assert 1 + 1 == 2
        def test_constant(): assert LIMIT == 3
        @pytest.mark.parametrize("x", [1])
        def test_parameter(x): assert x == 1
        @pytest.mark.skip
        def test_later(): assert f(1) == 5
        test_two()
        if __name__ == "__main__":
            pytest.main([__file__])
    """)
    verdicts = [grade_code(fence(f"f = lambda x: {body}"), row) for body in ("abs(x)", "x", "x * x / abs(x)", "None")]
    assert [(verdict.passed, verdict.total) for verdict in verdicts] == [(2, 2), (1, 2), (1, 2), (0, 2)]


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("def test_f(): f(1)", "asserts nothing"),
        ("def assert_same(a, b): pass\ndef test_f(): assert_same(f(1), 2)", "asserts nothing"),
        ("def test_f():\n    with contextlib.suppress(Exception):\n        assert f(1)", "asserts nothing"),
        ("@pytest.mark.xfail\ndef test_f(): assert f(1) == 2", "asserts nothing"),
        ("def f(): return 1\ndef test_f(): assert f() == 1", "no function of the program"),
        ("def test_f(): assert f(1) == wanted", "nothing defines"),
        ("def test_f():\n    with pytest.warns(): f(1)", "part of pytest"),
        ("def test_f():\n    open('a', 'w').close()\n    assert f('a')", "files"),
        ("from unittest.mock import patch\n@patch('time.time')\ndef test_f(_): assert f()", "patch"),
        ("class Dog(Animal): pass\ndef test_f(): assert f(Dog())", "derive"),
    ],
)
def test_a_file_that_checks_nothing_or_cannot_run_here_gives_none(code, detail):
    verdict = grade_code(fence("def f(*x): return 2"), file(code))
    assert (verdict.reward, verdict.reason) == (None, "bad_tests")
    assert detail in verdict.detail
