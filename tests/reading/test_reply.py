"""Where reasoning ends, in every model's marks."""

import pytest

from rewards import read_reply

MARKS = [
    ("<think>", "</think>"),
    ("<THINKING>", "</Thinking>"),
    ("<REASONING>", "</REASONING>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<start_working_out>", "<end_working_out>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]


def parts(*arguments):
    reply = read_reply(*arguments)
    return reply.reasoning, reply.final, reply.finished


@pytest.mark.parametrize(("opening", "closing"), MARKS)
@pytest.mark.parametrize("reasoning", ["Hm.", "x < y, " * 300 + "so."], ids=["short", "full of brackets"])
def test_each_pair_of_marks(opening, closing, reasoning):
    assert parts(f"{opening}{reasoning}{closing}12<|im_end|>") == (reasoning, "12", True)
    assert parts(f"{opening}{reasoning}") == parts(reasoning, f"Q {opening}\n") == (reasoning, "", False)
    assert parts(f"{reasoning}{closing}12") == (reasoning, "12", True)
    assert not read_reply(f"{opening}a{closing}12. {opening}But").finished


def test_harmony_without_its_special_tokens():
    assert parts("analysisHm.assistantfinal12") == ("Hm.", "12", True)
    assert parts("analysisHm.") == ("Hm.", "", False)
    assert parts("Analysis gives 12") == ("", "Analysis gives 12", True)


def test_a_mark_that_is_only_mentioned_changes_nothing():
    assert not read_reply("<think>I could write </reasoning> and then").finished
    assert read_reply("<think>a</think>I used `<think>` once.").finished
    assert read_reply("12", "Put your reasoning in <think> tags.").finished
