"""Where a program ends: backticks in its strings do not end it, and a fence that the prompt opened need not close."""

import pytest

from rewards import grade_code
from rewards._reading.fences import committed_program, fence_opened_by, last_program

PLAIN = "def f():\n    return 1\n"


@pytest.mark.parametrize("label", ["python", ""])
@pytest.mark.parametrize(
    "start",
    [
        '"""Use:\n```\nf()\n```\n"""',
        "HELP = r'''\n```python\nf()\n```\n'''",
        'HELP = """a \\""" b\n```\n"""',
        "QUOTES = '\"\"\"'  # it's not a docstring\nHELP = '''\n```\n'''",
        'TAG = "```</answer>"',
        'MARK = "\\\n``` "',
        "# ```\n# f()\n# ```",
    ],
)
def test_backticks_in_a_string_or_comment_do_not_end_the_program(start, label):
    program = f"{start}\n{PLAIN}"
    assert committed_program(f"```{label}\n{program}```\nThat's all.", "python") == program
    assert committed_program(program.strip(), "python", f"```{label}\n") == program


@pytest.mark.parametrize("draft", ['"""never closed', "print('never closed", "x = 1  # '''"])
def test_a_broken_draft_does_not_swallow_the_next_program(draft):
    program = f'"""Doc."""\n{PLAIN}'
    assert last_program(f"```python\n{draft}\n```\nAgain:\n```python\n{program}```", "python") == program


def test_a_fence_after_a_comment_still_closes():
    assert last_program("```python\nx = 1  # done```\nBye.\n```\n1\n```", "python") == "x = 1  # done"


def test_only_the_prompts_fence_may_stay_open():
    assert committed_program(PLAIN, "python", "```python\n").strip() == PLAIN.strip()
    assert committed_program(f"```python\n{PLAIN}", "python") is None
    assert committed_program(f"Here's one: ```python\n{PLAIN}", "python", "```python\n") is None
    assert committed_program("", "python", f"```python\n{PLAIN}") is None


def test_backticks_in_the_prompts_docstring_do_not_close_its_fence():
    stub = '```python\ndef f():\n    """\n    ```\n    f()\n    ```\n    """\n'
    assert fence_opened_by(f"Finish it.\n{stub}") == stub
    assert fence_opened_by(f"Finish it.\n{stub}```\n") == ""


@pytest.mark.parametrize("end", ["", "\n```", "<|endoftext|>"])
@pytest.mark.parametrize(("factor", "reward"), [(2, 1.0), (3, 0.0)])
def test_a_reply_continues_the_prompts_function(factor, reward, end):
    row = {"prompt": "Finish it.\n```python\ndef double(n):\n", "test_list": ["assert double(4) == 8"]}
    assert grade_code(f"    m = {factor} * n\n    return m{end}", row).reward == reward
