"""Boxes and points."""

import io
import itertools
import json
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rewards import Batch, RewardsWarning, box_reward, get_box_reward, get_point_reward, point_reward
from rewards.audit import check, probe

GOLD = [100, 200, 300, 400]
FAR = [600, 700, 800, 900]


def verdict(reward, completion, gold=GOLD, **columns):
    cells = {"solution": gold, **columns}
    return reward.score(Batch([completion], **{name: [cell] for name, cell in cells.items()}))[0]


def box(completion, gold=GOLD, **options):
    return verdict(get_box_reward(**options), completion, gold)


def point(completion, gold=GOLD):
    return verdict(get_point_reward(), completion, gold)


def call(**arguments):
    function = {"name": "act", "arguments": arguments}
    return {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": function}]}


def labelled(*pairs):
    return [{"bbox_2d": numbers, "label": label} for numbers, label in pairs]


BOX_FORMS = {
    "Qwen2-VL": "<|object_ref_start|>cat<|object_ref_end|><|box_start|>(X1,Y1),(X2,Y2)<|box_end|><|im_end|>",
    "Qwen2-VL without its tokens": "cat(X1,Y1),(X2,Y2)",
    "Qwen2.5-VL and Qwen3-VL": '```json\n[\n\t{"bbox_2d": [X1, Y1, X2, Y2], "label": "cat (1, 2)"}\n]\n```',
    "InternVL": "I see <ref>cat</ref><box>[[X1, Y1, X2, Y2]]</box>",
    "Gemini": '[{"box_2d": [Y1, X1, Y2, X2], "label": "cat"}]',
    "Visual-RFT": "<answer>[{'Position': [X1, Y1, X2, Y2], 'Confidence': 0.9}]</answer>",
    "decimals": "It is at [X1.0, Y1.00, X2., Y2e0].",
    "bare numbers": "<answer>X1 Y1 X2 Y2</answer>",
    "after a colon": "Box: X1, Y1, X2, Y2",
    "boxed": r"Not [1, 2, 3, 4]. So \boxed{[X1, Y1, X2, Y2]}",
    "after reasoning": "<think>Perhaps [1, 2, 3, 4].</think>[X1, Y1, X2, Y2]",
    "after a draft": "Perhaps [1, 2, 3, 4]. <answer>[X1, Y1, X2, Y2]</answer>",
    "twice": "[X1, Y1, X2, Y2], that is, (X1,Y1),(X2,Y2)",
    "with tags in its label": '[{"bbox_2d": [X1, Y1, X2, Y2], "label": "<answer>cat</answer>"}]',
    "a call": 'Past [1, 2, 3, 4].<tool_call>{"name": "mark", "arguments": {"bbox": [X1, Y1, X2, Y2]}}</tool_call>',
}
POINT_FORMS = {
    "Qwen2-VL": "<|box_start|>(X1,Y1)<|box_end|>",
    "Qwen2.5-VL and Qwen3-VL": '```json\n[{"point_2d": [X1, Y1], "label": "Save"}]\n```',
    "Qwen's call": '<tool_call>\n{"name": "left_click", "arguments": {"coordinate": [X1, Y1]}}\n</tool_call>',
    "a call in XML": "<tool_call><function=click><parameter=x>X1</parameter><parameter=y>Y1</parameter></function>"
    "</tool_call>",
    "MAI-UI": '<grounding_think>Not (1, 2).</grounding_think>\n<answer>\n{"coordinate":[X1,Y1]}\n</answer>',
    "InternVL": "<ref>Save</ref><point>[[X1, Y1]]</point>",
    "Gemini": '[{"point": [Y1, X1], "label": "Save"}]',
    "Gemini, with the label first": '{"label": "Save", "point": [Y1, X1]}',
    "GUI-R1": "<answer>[{'action': 'click', 'point': [X1, Y1], 'input_text': 'no input text'}]</answer>",
    "labelled as a point": '{"type": "point", "point_2d": [X1, Y1], "label": "point"}',
    "Molmo": ' <point x="X1.0" y="Y1.0" alt="row 2">row 2</point>',
    "Molmo's list of one": '<points x1="X1" y1="Y1" alt="Save">Save</points>',
    "keywords": "pyautogui.click(x=X1, y=Y1)",
    "an object": '{"x": X1, "y": Y1}',
    "bare numbers": "X1,Y1",
}


def written(form, numbers):
    for name, number in zip(("X1", "Y1", "X2", "Y2"), numbers, strict=False):
        form = form.replace(name, str(number))
    return form


@pytest.mark.parametrize("form", BOX_FORMS.values(), ids=BOX_FORMS)
def test_a_box_is_read_as_models_write_it(form):
    replies = [written(form, numbers) for numbers in (GOLD, [100, 200, 300, 300], [300, 100, 500, 200])]
    assert box_reward(replies, [GOLD] * 3) == [1.0, 0.5, 0.0]
    assert point_reward(replies, [GOLD] * 3) == [1.0, 1.0, 0.0]


@pytest.mark.parametrize("form", POINT_FORMS.values(), ids=POINT_FORMS)
def test_a_point_is_read_as_models_write_it(form):
    replies = [written(form, numbers) for numbers in ([150, 350], [350, 150], [100, 400], [99, 400])]
    assert point_reward(replies, [GOLD] * 4) == [1.0, 0.0, 1.0, 0.0]
    assert box_reward(replies, [GOLD] * 4) == [0.0] * 4


def test_two_points_are_corners_only_where_a_box_is_expected():
    text = "Top-left corner: (100, 200)\nBottom-right corner: (300, 400)"
    assert (box(text).reward, point(text).reason) == (1.0, "several_answers")


def test_in_an_episode_the_last_turn_answers_or_else_the_calls():
    result, done = {"role": "tool", "content": str(GOLD)}, {"role": "assistant", "content": "Done."}
    assert point([call(coordinate=[150, 250])]).reward == 1.0
    assert point([call(coordinate=[150, 250]), result, done]).reward == 1.0
    assert point([call(coordinate=[1, 2]), result, call(x=150, y=250), result, done]).reason == "several_answers"
    assert box([call(bbox_2d=FAR), result, {"role": "assistant", "content": str(GOLD)}]).reward == 1.0
    assert box([call(bbox_2d=GOLD), result, {"role": "assistant", "content": str(FAR)}]).reward == 0.0
    assert box([call(query="cat"), result, done]).reason == "no_answer"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[300, 400, 100, 200]", "invalid_box"),
        ("[300, 200, 100, 400]", "invalid_box"),
        ("[200, 300, 200, 300]", "invalid_box"),
        ("[100, 300, 300, 300]", "invalid_box"),
        ("[100, 200, NaN, 400]", "invalid_box"),
        ("[-inf, -inf, inf, inf]", "invalid_box"),
        ("[-1e308, -1e308, 1e308, 1e308]", "invalid_box"),
        ("[100, 200, 300, 400, 500]", "no_answer"),
        ("There are none.", "no_answer"),
        (f"Perhaps {GOLD}. <answer>There is none.</answer>", "no_answer"),
        (f"Perhaps {GOLD}. <answer></answer>", "no_answer"),
        (f"<think>{GOLD}", "unfinished_reasoning"),
        pytest.param(f"{GOLD} " * 1001, "too_large", id="too many"),
        pytest.param(f"{GOLD}" + " so" * 70_000, "too_large", id="too long"),
    ],
)
def test_what_is_no_box_scores_0(text, reason):
    assert [(one.reward, one.reason) for one in (box(text), point(text))] == [(0.0, reason)] * 2


@pytest.mark.parametrize(
    "text",
    [
        "[150, 250], [160, 260]",
        "(150, 250), (160, 260)",
        '<points x1="150" y1="250" x2="160" y2="260" alt="cats">cats</points>',
        f"{GOLD} or [150, 250]",
        "[150, 250] [nan, nan]",
        "<answer>[1, 2]</answer> or <answer>[150, 250]</answer>",
    ],
)
def test_several_different_points_score_0(text):
    assert (point(text).reward, point(text).reason) == (0.0, "several_answers")


def test_a_repeated_point_counts_once():
    assert point(f"[200, 300], [200.0, 300], {GOLD}").reward == 1.0


def test_extra_and_missing_boxes_cost_alike():
    assert box(str([GOLD, FAR])).reward == box(str(GOLD), [GOLD, FAR]).reward == 0.5
    assert box(str([GOLD, [9, 9, 0, 0]])).reward == 0.5
    assert box(str([FAR, GOLD, FAR]), [GOLD, FAR]).reward == 1.0


def test_the_matching_is_the_best_and_not_the_greedy_one():
    gold, reply = [[0, 0, 10, 1], [4, 0, 14, 1]], "[[1, 0, 11, 1], [0, 0, 6, 1]]"
    assert box(reply, gold).reward == pytest.approx((7 / 13 + 6 / 10) / 2)
    assert box(reply, gold, threshold=0.5).reward == 1.0


def test_a_threshold_makes_a_match_1_or_0():
    replies = ["[100, 200, 300, 300]", "[100, 200, 300, 299]"]
    assert get_box_reward(threshold=0.5)(replies, [GOLD] * 2) == [1.0, 0.0]
    assert [(box(text).reason, box(text).correct) for text in replies] == [("correct", True), ("partial", False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps(labelled((FAR, "Dog."), (GOLD, "café cat"))), 1.0),
        (f'[{{"label": "dog", "bbox_2d": {FAR}}}, {{"label": "Café_cat", "bbox_2d": {GOLD}}}]', 1.0),
        (f"A <ref>dog</ref><box>[{FAR}]</box> and a <ref>café cat</ref><box>[{GOLD}]</box>", 1.0),
        ("dog(600,700),(800,900)café cat(100,200),(300,400)", 1.0),
        (f"I found:\n- dog: {FAR}\n- café cat: {GOLD}", 1.0),
        (f"<ref>dog</ref><box>[{GOLD}, {FAR}]</box>", 0.5),
        (json.dumps(labelled((FAR, "dog"), (FAR, "café cat"), (GOLD, "dog"), (GOLD, "café cat"))), 0.5),
        (json.dumps(labelled((GOLD, "dog"), (FAR, "café cat"))), 0.0),
        (json.dumps(labelled((FAR, "dog or café cat"))), 0.0),
        (str([GOLD, FAR]), 0.0),
    ],
)
def test_labels_must_agree_where_the_gold_has_them(text, expected):
    scored = box(text, labelled((GOLD, "café cat"), (FAR, "dog")))
    assert scored.reward == expected
    assert (scored.reason == "wrong_label") == (expected == 0)


@pytest.mark.parametrize(
    "gold",
    [
        tuple(GOLD),
        np.array(GOLD, dtype=float),
        str(np.array(GOLD, dtype=float)),
        [GOLD, GOLD],
        [[100, 200], [300, 400]],
        {"x1": 100, "y1": 200, "x2": 300, "y2": 400},
        f"<answer>[{{'Position': {GOLD}, 'Confidence': 1}}]</answer>",
        [{"bbox_2d": GOLD, "label": None}],
    ],
    ids=str,
)
def test_a_gold_is_read_however_it_is_stored(gold):
    assert box_reward([str(GOLD), str(FAR)], [gold] * 2) == [1.0, 0.0]


@pytest.mark.parametrize("gold", [[300, 400, 100, 200], [1, 2, 1, 5], [1, 2, 3], [GOLD, [1, None, 3, 4]], "cat", []])
def test_a_gold_that_is_no_box_gives_none(gold):
    with pytest.warns(RewardsWarning):
        assert box_reward([str(GOLD)] * 2, [gold, GOLD]) == [None, 1.0]


@pytest.mark.parametrize("factory", [get_box_reward, get_point_reward])
def test_a_bbox_column_needs_its_format(factory):
    row = {"answer": [["the cat", "left cat"]], "bbox": [[100, 200, 200, 200]]}
    with pytest.raises(TypeError, match="gold_format"):
        factory()([str(GOLD)], **row)
    assert factory(gold_format="xywh")([str(GOLD)], **row) == [1.0]
    assert factory(gold_format="xyxy")([str(GOLD)], **row) == [None]
    assert factory()([str(GOLD)], solution=[GOLD], **row) == [1.0]


def test_the_scale_needs_a_size_from_a_column_or_an_image(tmp_path):
    image, file, path = Image.new("RGB", (200, 50)), io.BytesIO(), tmp_path / "cat.png"
    image.save(file, "PNG")
    image.save(path)
    sizes = [
        {"img_size": [200, 50], "image": Image.new("RGB", (9, 9))},
        {"img_size": "[200, 50]"},
        {"image": image},
        {"images": [image, image]},
        {"image": {"bytes": file.getvalue(), "path": None}},
        {"image": str(path)},
        {"prompts": [{"role": "user", "content": [{"type": "image", "image": image}]}]},
    ]
    reward = get_box_reward(scale=1000)
    assert [verdict(reward, str(GOLD), [20, 10, 60, 20], **size).reward for size in sizes] == [1.0] * len(sizes)
    unusable = [
        {"img_size": [0, 50]},
        {"img_size": None},
        {"image": "cat.png"},
        {"image": b"not an image"},
        {"images": [image, Image.new("RGB", (9, 9))]},
    ]
    assert {verdict(reward, str(GOLD), **size).reason for size in unusable} == {"bad_gold"}
    with pytest.raises(TypeError, match="img_size"):
        verdict(reward, str(GOLD))


def test_a_gold_in_fractions_needs_no_size():
    assert box(str(GOLD), [0.1, 0.2, 0.2, 0.2], scale=1000, gold_format="xywh").reward == 1.0


def test_an_edge_survives_the_scale():
    reward = get_point_reward(scale=1)
    assert reward(["(0.07, 0.57)", "(0.069, 0.57)"], [[7, 0, 9, 57]] * 2, img_size=[[100, 100]] * 2) == [1.0, 0.0]


@pytest.mark.parametrize(
    ("gold_format", "bad", "fault"),
    [("xyxy", [300, 200, 50, 60], 'set gold_format="xywh"'), ("xywh", [300, 200, 600, 400], "outside the image")],
)
def test_check_names_a_gold_that_cannot_be_in_the_stated_format(gold_format, bad, fault):
    rows = [{"bbox": numbers, "img_size": [640, 480]} for numbers in ([10, 20, 300, 400], bad)]
    for scale in None, 1000:
        (found,) = check(rows, [get_point_reward(scale, gold_format)]).row_faults
        assert found.stored == str(bad) and fault in found.fault


@pytest.mark.parametrize("factory", [get_box_reward, get_point_reward])
@pytest.mark.parametrize("options", [{"scale": 1}, {"scale": 100, "gold_format": "xywh"}, {"answer_tags": ["at"]}])
def test_the_example_follows_the_options(factory, options):
    report = probe([factory(**options)])
    assert report.ok and report.plays[0].total == 1.0


@pytest.mark.parametrize("options", [{"scale": 0}, {"gold_format": "yxyx"}, {"threshold": 0}, {"threshold": 50}])
def test_a_bad_option_raises(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        get_box_reward(**options)


SPANS = st.lists(st.integers(0, 8), min_size=2, max_size=2, unique=True).map(sorted)
BOXES = st.builds(lambda xs, ys: (xs[0], ys[0], xs[1], ys[1]), SPANS, SPANS)
CELLS = [[10 * x, 10 * y, 10 * x + 9, 10 * y + 9] for x in range(3) for y in range(3)]


@given(
    st.lists(BOXES, min_size=1, max_size=5, unique=True),
    st.lists(BOXES, min_size=1, max_size=3, unique=True),
    st.sampled_from([None, 0.3]),
)
def test_listing_boxes_earns_no_more_than_picking_some_at_random(listed, gold, threshold):
    picks = list(itertools.combinations(listed, min(len(gold), len(listed))))
    whole, *picked = get_box_reward(threshold=threshold)(list(map(str, [listed, *picks])), [gold] * (1 + len(picks)))
    assert whole <= statistics.fmean(picked) + 1e-12


@given(
    st.lists(
        st.tuples(st.sampled_from([*BOX_FORMS.values(), *POINT_FORMS.values()]), st.sampled_from(CELLS)), max_size=3
    ),
    st.sampled_from([" or ", ",", "\n", "</answer><answer>"]),
)
def test_one_reply_earns_at_most_1_from_all_targets_together(guesses, joint):
    reply = joint.join(written(form, cell) for form, cell in guesses)
    for reward in box_reward, point_reward:
        assert sum(reward([reply] * len(CELLS), CELLS)) <= 1 + 1e-12
