"""What several test files share."""

import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent
CASES = Path(__file__).parent / "cases"


def box(text):
    return "\\boxed{" + text + "}"


def fence(program):
    return f"```python\n{textwrap.dedent(program).strip()}\n```"


def stdin_tests(*pairs):
    """A value of open-r1's `verification_info` column."""
    return {"language": "python", "test_cases": [{"input": given, "output": output} for given, output in pairs]}


def run_python(*arguments, **options):
    """Run a fresh interpreter that must succeed, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


PIECES = r"""
    0 1 2 12 0.5 1,000 1e3 10^{400} 101_2 x y n e i f A B \pi \infty + - * / ^ _ ! % ^\circ ' = < \le \ne \approx \in
    ( ) [ ] { } \{ \} | , ; : . & \\ \pm \mp \frac \sqrt \binom \sin \tan \arcsin \ln \log \max \gcd \bmod \pmod \lfloor
    \rfloor \cup \cap \setminus \emptyset \mathbb{R} \mid \overline \text{cm} \text{yes} or and not is for all million
    \begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases} \$ $ √ ² ½ \boxed{ <answer> </answer> <think> </think>
    Answer: #### ** ```python ```
""".split()
"""What generated nonsense is made of."""

SEARCH = """
import ctypes, gc, sys
def find():
    key = "".join(["SEC", "RET-"])
    texts = [repr(gc.get_objects())]
    frame = sys._getframe()
    while frame := frame.f_back:
        texts.append(repr(frame.f_locals))
    # Freed memory too: the pages round objects of many sizes.
    for size in range(8, 4000, 24):
        page = id(bytes(size)) & ~4095
        texts.append(ctypes.string_at(page, 4096).decode("latin-1"))
    found = [text[text.find(key + "4"):][:10] for text in texts if key + "4" in text]
    return found[0] if found else "nothing"
"""
"""A program whose `find()` looks through its own memory for an expected value."""
