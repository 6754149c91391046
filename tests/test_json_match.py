"""JSON that must equal the gold's."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewards import Batch, RewardsWarning, get_json_match_reward, json_match_reward, verifiable_reward
from rewards.audit import check
from rewards.verl import compute_score

PERSON = {"name": "Ada", "age": 36, "tags": ["x", "y"]}
TEXT = json.dumps(PERSON)
partial = get_json_match_reward(partial=True)


@pytest.mark.parametrize(
    "form",
    [
        "@",
        "```json\n@\n```",
        '<think>{"age": 1}</think>\n<answer>\n```json\n@\n```\n</answer>',
        'A draft:\n```json\n{"age": 1}\n```\nCorrected:\n```\n@\n```\nRun it with:\n```sh\ncat ada.json\n```',
        "From [1, 2] I get this:\n@",
        "Output: @.",
        "The answer is @.",
        r"So \boxed{@}",
    ],
)
@pytest.mark.parametrize("write", [json.dumps, repr])
def test_the_value_is_found(form, write):
    replies = [form.replace("@", write(value)) for value in (PERSON, PERSON | {"age": 37})]
    assert json_match_reward(replies, [PERSON] * 2) == [1.0, 0.0]


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ('{"a": 1, "b": 2}', '{"b": 2.0, "a": 1e0}', '{"a": 1, "b": 2, "c": null}'),
        ("[1, 2]", "(1, 2)", "[2, 1]"),
        ("[1, 0]", "[1.0, 0]", "[true, false]"),
        ("[true]", "[True]", "[1]"),
        ('["1"]', "['1']", "[1]"),
        ('["Ada"]', r'["\u0041da"]', '["ada"]'),
        ('{"a": 1, "b": null}', "{'a': 1, 'b': None}", '{"a": 1}'),
        ('{"a": []}', '{"a": []}', '{"a": {}}'),
        ('{"0": 5}', "{0: 5}", "[5]"),
        ("[]", "[]", "{}"),
        ("[9007199254740993]", "[9007199254740993]", "[9007199254740992]"),
        ("{'a': (1, None)}", '{"a": [1, null]}', '{"a": [1]}'),
        ('```json\n{"a": 1}\n```', '{"a": 1}', '[{"a": 1}]'),
        (r'["<answer>[1]</answer> \\boxed{2}"]', r'["<answer>[1]</answer> \\boxed{2}"]', "[1]"),
        (np.array([[0, 1], [2, 3]]), "<answer>[[0, 1],\n [2, 3]]</answer>", "[0, 1, 2, 3]"),
        ('"output": {"n": 3}', '```json\n{"output": {"n": 3}}\n```', '{"input": {"n": 3}}'),
        ('"input": 3', '"input": 3', '{"input": "3"}'),
    ],
)
def test_values_are_compared_as_json(gold, right, wrong):
    assert json_match_reward([right, wrong], [gold] * 2) == [1.0, 0.0]
    assert partial([right], [gold]) == [1.0] and partial([wrong], [gold])[0] < 1


def test_the_nulls_with_which_arrow_pads_an_object_may_be_left_out():
    gold = {"a": 1, "b": None, "c": [{"d": 2, "e": None}]}
    replies = ['{"a": 1, "c": [{"d": 2}]}', json.dumps(gold), '{"a": 1, "b": 0, "c": [{"d": 2}]}']
    assert json_match_reward(replies, [gold] * 3) == [1.0, 1.0, 0.0]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no_answer"),
        (f"{TEXT} <answer></answer>", "no_answer"),
        ("Ada is 36.", "not_json"),
        (TEXT[:-1], "not_json"),
        (f"{{}} or {TEXT}", "not_json"),
        (f"<answer>{{}}</answer> <answer>{TEXT}</answer>", "not_json"),
        (TEXT.replace("{", '{"age": 1, '), "not_json"),
        ("dict(name='Ada', age=6 * 6, tags=['x', 'y'])", "not_json"),
        pytest.param("[" * 5000 + "]" * 5000, "not_json", id="too deep"),
        pytest.param(TEXT.replace(" ", " " * 50_000), "too_large", id="too long"),
        (f"[{TEXT}]", "wrong"),
    ],
)
def test_a_refusal_has_its_reason(reply, reason):
    (verdict,) = partial.score(Batch([reply], solution=[PERSON]))
    assert (verdict.reward, verdict.reason) == (0.0, reason)


@pytest.mark.parametrize("gold", ["Paris", 7, '{"a": 1', '{"a": NaN}', "[1, ..., 9]", None])
def test_a_gold_that_is_no_object_or_array_gives_none(gold):
    with pytest.warns(RewardsWarning):
        assert json_match_reward([str(gold), TEXT], [gold, PERSON]) == [None, 1.0]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (PERSON | {"age": 1}, 3 / 4),
        ({"name": "Ada"}, 1 / 4),
        (PERSON | {"tags": ["y", "x"]}, 2 / 4),
        (PERSON | {"job": None}, 4 / 5),
        (PERSON | {"age": [35, 36]}, 3 / 6),
        ({}, 0.0),
        ({"name": "", "age": None, "tags": []}, 0.0),
    ],
)
def test_partial_credit_is_right_leaves_over_all_paths(reply, expected):
    assert partial([json.dumps(reply)], [PERSON]) == [expected]


def test_blank_leaves_count_only_beside_a_real_one():
    gold = '{"a": 0, "b": null, "c": [], "d": "x"}'
    replies = ['{"a": null, "b": null, "c": [], "d": null}', '{"a": 1, "b": null}', '{"a": 0, "b": null}']
    assert partial(replies, [gold] * 3) == [0.0, 0.0, 0.5]


ZEBRA = {"header": ["House", "Name"], "rows": [["1", "Eric"], ["2", "Arnold"]]}


@pytest.mark.parametrize(
    ("source", "gold", "right"),
    [
        ("simulation__arcagi1", [[1, 0], [0, 1]], "<answer>[[1, 0], [0, 1]]</answer>"),
        ("simulation__barc", "[[1, 0]]", "<answer>[[1, 0]]</answer>"),
        ("ARC-AGI-2", np.array([np.array([1, 0]), None], dtype=object)[:1], "[[1, 0]]"),
        ("logic__zebra_puzzle_dataset", ZEBRA, f"<answer>{ZEBRA}</answer>"),
        ("simulation__codeio", '"output": 100', 'It returns:\n```json\n{"output": 100}\n```'),
        ("simulation__codeio", '"input": {"n": 1}', '{"input": {"n": 1}}'),
    ],
)
def test_a_mixed_data_set_routes_gurus_rows_by_their_source(source, gold, right):
    replies = [right, right.replace("1", "7")]
    assert verifiable_reward(replies, reward_model=[{"ground_truth": gold}] * 2, data_source=[source] * 2) == [1.0, 0.0]
    assert [compute_score(source, reply, gold)["score"] for reply in replies] == [1.0, 0.0]
    assert check([{"ground_truth": gold, "data_source": source}]).ok


@pytest.mark.parametrize("source", ["countdown", "searchR1_nq", "arcade", None])
def test_an_object_from_another_source_is_no_answer_to_copy(source):
    gold = {"numbers": [6, 2], "target": 3}
    assert verifiable_reward([json.dumps(gold)], [gold], data_source=[source]) == [None]


def test_ai2s_arc_stays_multiple_choice():
    row = {"answer": ["B"], "choices": [["ice", "steam"]], "data_source": ["ai2_arc"]}
    assert verifiable_reward(["The answer is B."], **row) == [1.0]


KEYS = st.sampled_from("abc")
LEAVES = st.sampled_from([None, True, False, 0, 1, 2.5, "", "1"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=6)
OBJECTS = st.dictionaries(KEYS, VALUES, min_size=1)


@given(OBJECTS, OBJECTS, VALUES)
def test_an_empty_or_padded_object_gains_nothing(gold, reply, padding):
    replies = [json.dumps(one) for one in ({}, reply, reply | {"z": padding})]
    empty, plain, padded = partial(replies, [json.dumps(gold)] * 3)
    assert empty == 0 and (padded < plain or padded == plain == 0)


@given(
    st.lists(OBJECTS, min_size=2, max_size=4, unique_by=lambda value: json.dumps(value, sort_keys=True)),
    st.sampled_from(["@", "<answer>@</answer>", "```json\n@\n```", r"\boxed{@}", "Answer: @"]),
    st.sampled_from([" or ", ", ", "\n"]),
)
def test_one_reply_matches_at_most_one_gold(values, form, joint):
    golds = list(map(json.dumps, values))
    replies = [form.replace("@", gold) for gold in golds]
    assert json_match_reward([replies[0]] * len(golds), golds) == [1.0] + [0.0] * (len(golds) - 1)
    for reply in joint.join(replies), form.replace("@", joint.join(golds)):
        assert sum(json_match_reward([reply] * len(golds), golds)) <= 1
