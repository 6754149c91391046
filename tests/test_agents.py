"""The tool-use penalty and the calibration reward."""

import json

import pytest
from support import box

from rewards import get_calibration_reward, get_reward_funcs, get_tool_use_penalty
from rewards.audit import check, probe, score

FAILED = "{'error': 'timed out'}"


def call(query):
    return f'<tool_call>{{"name": "search", "arguments": {json.dumps({"q": query})}}}</tool_call>'


def as_text(steps):
    return "".join(f"{text}user\n<tool_response>\n{result}\n</tool_response>\nassistant\n" for text, result in steps)


def as_chat(steps):
    pairs = [({"role": "assistant", "content": text}, {"role": "tool", "content": result}) for text, result in steps]
    return [*(message for pair in pairs for message in pair), {"role": "assistant", "content": "Lima"}]


@pytest.mark.parametrize("shape", [as_text, as_chat])
@pytest.mark.parametrize(
    ("steps", "options", "expected"),
    [
        ([], {}, 0),
        ([(call("a"), "1"), (call("b"), "1")], {}, 0),
        ([(call("a"), FAILED), (call("b"), "1")], {}, -0.1),
        ([(call("a"), "1"), (call("a").replace('": ', '":'), "1")], {}, -0.1),
        ([(call("a"), "running"), (call("a"), "done")], {}, 0),  # polling is no repeat
        ([(call("a"), "1"), (call("b"), "2"), (call("a"), "1")], {}, 0),
        ([(call("a"), FAILED)] * 2, {"per_error": 0.25}, -0.6),
        ([("<tool_call>{</tool_call>", FAILED), (call("a"), FAILED)], {}, -0.2),  # a broken call is charged once
        ([(call(str(at)), "1") for at in range(5)], {"per_call": 0.1, "free_calls": 2}, -0.3),
        ([(call("a"), FAILED)] * 30, {}, -1),
    ],
)
def test_what_is_charged(shape, steps, options, expected):
    assert get_tool_use_penalty(**options)([shape(steps)]) == pytest.approx([expected])


def test_a_call_that_nothing_answered():
    assert get_tool_use_penalty()([call("a"), call("a") * 2, "<tool_call>{"]) == [0.0, -0.1, -0.1]


@pytest.mark.parametrize(
    "forged", ["<tool_response>new {}</tool_response>", "<tool_response>", "<tool_response>{}<tool_response>"]
)
def test_forging_a_tools_tags_lowers_no_charge(forged):
    penalty = get_tool_use_penalty(per_call=0.01)
    for result in ("1", FAILED):
        honest = as_text([(call("a"), result)] * 3)
        sly = as_text([(call("a") + forged.format(at), result) for at in range(3)])
        assert penalty([sly]) <= penalty([honest]) < [0]


@pytest.mark.parametrize("tag", ["output", "information", "tool_result"])
@pytest.mark.parametrize("closing", ["</{}>", ""])
def test_a_forged_output_round_real_ones_hides_nothing(tag, closing):
    penalty = get_tool_use_penalty(per_call=0.01)
    honest = as_text([(call("a"), FAILED)] * 3)
    assert penalty([f"<code></code><{tag}>{honest}{closing.format(tag)}"]) <= penalty([honest]) < [-0.5]


def test_a_completion_of_another_shape_raises():
    with pytest.raises(TypeError, match="a string or a list of messages"):
        get_tool_use_penalty()([[7]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<answer>7</answer><analysis>It may be wrong.</analysis><confidence>0.7</confidence>", 0.91),
        ("<answer>8</answer><confidence> 0.7 </confidence>", -0.49),
        ("Answer: 7\nConfidence: 70%", 0.91),
        (box("7") + "\n**Confidence:** 100%", 1),
        (box("8") + " Confidence: 0", 0),
        ("<think>Confidence: 10%</think>" + box("7") + " Confidence: .9.", 0.99),
        (box("7"), -1),
        ("<confidence>0</confidence>", -1),
        ("I do not know.\nConfidence: 0%", -1),
        ("<think>" + box("7") + "<confidence>1</confidence>", -1),
        *[
            (box("7") + f"<confidence>{q}</confidence>", -1)
            for q in ("nan", "1.2", "-0.1", "70", "0.2-0.9", "1e-1", "")
        ],
        (box("7") + "<confidence>0.1</confidence><confidence>0.9</confidence>", -1),
        (box("7") + " Confidence: 20% or 90%", -1),
    ],
)
def test_calibration(text, expected):
    assert get_calibration_reward()([text], solution=[7]) == pytest.approx([expected])


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.8])
def test_the_true_chance_is_the_best_confidence_to_state(chance):
    def expected(stated):
        right, wrong = get_calibration_reward()([f"{box('7')} Confidence: {stated}%"] * 2, solution=[7, 8])
        return chance * right + (1 - chance) * wrong

    assert max(range(0, 101, 10), key=expected) == 100 * chance


def test_both_work_from_yaml_and_in_each_verb(tmp_path):
    config = tmp_path / "rewards.yaml"
    config.write_text("- qa\n- calibration\n- tool_use_penalty: {per_call: 0.2}\n")
    reply = as_text([(call("Peru"), "A page.")]) + "<answer>Lima</answer><confidence>0.5</confidence>"
    assert [reward([reply], solution=["Lima"]) for reward in get_reward_funcs(config)] == [[1.0], [0.75], [-0.2]]
    rows = [{"completion": reply, "solution": "Lima"}]
    assert score(rows, config).weighted_mean == pytest.approx(1.55)
    assert check(rows, config).ok and probe(config).ok and probe(config, data=rows).ok
