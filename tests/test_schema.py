"""What `json_schema_reward` accepts, and that a schema reaches nothing outside itself."""

import json
import pickle
import random
import socket

import pyarrow
import pydantic
import pytest
from support import run_python

from rewards import Batch, get_json_schema_reward, get_reward_funcs, json_schema_reward, verifiable_reward
from rewards.audit import check

AGE = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
RIGHT, WRONG = '{"age": 36}', '{"age": "36"}'


def verdict(text, schema):
    return get_json_schema_reward().score(Batch([text], schema=[schema]))[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"<think>{WRONG}</think>\n{RIGHT}<|im_end|>", "correct"),
        (f"```json\r\n{RIGHT}\r\n```", "correct"),
        (f"<answer>\n```\n{RIGHT}\n```\n</answer>", "correct"),
        ('{"age": 36.0}', "correct"),
        ('{"age": 36, "x": ' + "[" * 63 + "]" * 63 + "}", "correct"),
        ('{"age": 36, "x": ' + "[" * 64 + "]" * 64 + "}", "not_json"),
        ("[" * 100_000, "not_json"),
        ('{"age": true}', "invalid"),
        ("{}", "invalid"),
        (json.dumps(AGE), "invalid"),
        (f"Here: {RIGHT}", "not_json"),
        (f"{RIGHT}\n{RIGHT}", "not_json"),
        (f"```json\n{RIGHT}\n```\n```json\n{WRONG}\n```", "not_json"),
        ('{"age": "36", "age": 36}', "not_json"),
        ('{"age": 36, "x": NaN}', "not_json"),
        ('{"age": 36, "x": 1e999}', "not_json"),
        ("{'age': 36}", "not_json"),
        ("```json\n```", "no_answer"),
        (f"<think>{RIGHT}", "unfinished_reasoning"),
        (RIGHT[:-1] + " " * 200_000 + "}", "too_large"),
    ],
    ids=lambda value: value[:30],
)
def test_the_reply_is_one_valid_json_value(text, reason):
    result = verdict(text, AGE)
    assert (result.reward, result.reason) == (reason == "correct", reason)


@pytest.mark.parametrize(
    ("schema", "right", "wrong"),
    [
        ({"format": "date"}, '"2024-02-29"', '"2023-02-29"'),
        ({"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 1, "exclusiveMinimum": True}, "2", "1"),
        ({"$defs": {"n": {"type": "integer"}}, "items": {"$ref": "#/$defs/n"}}, "[1]", "[1.5]"),
        ({"pattern": "^(a+)+$"}, '"aa"', '"' + "a" * 99 + '!"'),
        ({"minLength": 1}, '"\\ud83d\\ude00"', '"\\ud83d"'),
        ({"properties": {"a": {"const": None}}, "required": ["a"]}, '{"a": null}', '{"a": 0}'),
        ({"name": "person", "strict": True, "schema": AGE}, RIGHT, WRONG),
        ({"type": "json_schema", "json_schema": {"name": "person", "schema": AGE}}, RIGHT, WRONG),
    ],
)
def test_a_schema_is_read_as_it_is_meant(schema, right, wrong):
    assert json_schema_reward([right, wrong], schema=[schema] * 2) == [1, 0]


@pytest.mark.parametrize("column", ["schema", "json_schema", "schema_str", "solution", "ground_truth"])
@pytest.mark.parametrize("stored", [AGE, json.dumps(AGE)])
def test_verifiable_reward_finds_a_schema_in_any_column(column, stored):
    assert verifiable_reward([RIGHT, WRONG], **{column: [stored] * 2}) == [1, 0]


def test_answer_tags_replace_the_usual_ones():
    texts = [f"<out>{RIGHT}</out>", f"<out>{WRONG}</out>", f"<answer>{RIGHT}</answer>"]
    assert get_json_schema_reward(AGE, answer_tags=["out"])(texts) == [1, 0, 0]


def test_validity_is_not_paid_in_place_of_a_gold():
    assert verifiable_reward([RIGHT, r"\boxed{4}"], solution=["4"] * 2, schema=[AGE] * 2) == [0, 1]
    for answer in (RIGHT, '{"type": "object", "colour": "red"}', "{}"):
        assert verifiable_reward(["{}"], solution=[answer]) != [1]


def test_schemas_that_arrow_padded_with_each_others_keys():
    other = {"type": "object", "properties": {"age": {"const": "old"}, "const": {"minimum": 1}}}
    padded = pyarrow.array([AGE, AGE, other, other]).to_pylist()
    assert json_schema_reward([RIGHT, WRONG, '{"age": "old"}', '{"const": 0}'], schema=padded) == [1, 0, 1, 0]


@pytest.mark.parametrize("reward", ["json_schema", "verifiable"])
@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        ({"type": "dict"}, "does not compile"),
        ({"$ref": "#/$defs/lost"}, "does not compile"),
        ({"pattern": r"^(?=a)(a)\1"}, "does not compile"),
        ('{"type": ', "not JSON"),
        ('"object"', "not a JSON object"),
    ],
)
def test_a_bad_schema_gives_none_and_check_names_it(reward, schema, fault):
    assert (verdict(RIGHT, schema).reward, verdict("", schema).reason) == (None, "bad_schema")
    assert fault in check([{"schema": schema}], [reward]).row_faults[0].fault


OPTIONAL = {"properties": {"age": {"type": "integer"}, "name": {}}}


@pytest.mark.parametrize(
    ("schema", "right", "empty"),
    [
        (OPTIONAL | {"type": "object"}, [RIGHT, '{"age": 36, "x": 1}'], ["{}", '{"x": 1}']),
        (OPTIONAL, [RIGHT], ["{}", "[]", "[1]", "1", "null"]),
        ({"$ref": "#/$defs/a%20b", "$defs": {"a b": OPTIONAL}}, [RIGHT], ["{}", "1"]),
        ({"anyOf": [OPTIONAL | {"type": "object"}, {"type": "string"}]}, [RIGHT, '"Ada"'], ["{}"]),
        (OPTIONAL | {"additionalProperties": {"type": "integer"}}, [RIGHT, '{"x": 1}'], ["{}"]),
        ({"type": "object", "patternProperties": {"^x": {}}}, ['{"x": 1}'], ["{}"]),
        (OPTIONAL | {"type": ["object", "null"]}, [RIGHT], ["null"]),
        (OPTIONAL | {"anyOf": [{"required": ["id"]}, {}]}, ['{"id": 1}'], ['{"x": 1}']),
        (OPTIONAL | {"if": {}, "then": {"properties": {"id": {}}}}, ['{"id": 1}'], ['{"x": 1}', '{"then": 1}']),
        ({"anyOf": [{"type": "array", "items": AGE}, {"type": "object"}]}, ['{"x": 1}'], ["[]"]),
        ({"properties": {"a b": {"type": "integer"}}}, ['{" a b ": 1}'], ['{"ab": 1}', '{" ": 1}']),
        ({"items": AGE}, [f"[{RIGHT}]"], ["[]", "{}", '{"x": 1}']),
        ({"type": "array", "items": AGE}, [f"[{RIGHT}]"], ["[]"]),
        ({"properties": {"next": {"$ref": "#"}}}, ['{"next": {}}'], ["{}"]),
        ({"type": "object", "properties": {}, "additionalProperties": False}, ["{}"], []),
    ],
)
def test_a_valid_value_must_have_something_that_the_schema_describes(schema, right, empty):
    assert [verdict(text, schema).reason for text in right + empty] == ["correct"] * len(right) + ["empty"] * len(empty)


def test_check_says_when_an_empty_value_satisfies_a_schema():
    rows = [{"schema": schema} for schema in (AGE, {"type": "object"}, {"required": ["age"]})]
    assert check(rows).kinds == {"schema": 1, "schema that {} satisfies": 1, "schema that [] satisfies": 1}


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef", "$schema"])
def test_a_reference_never_leaves_the_document(keyword, tmp_path):
    canary = tmp_path / "canary.json"
    canary.write_text(json.dumps(AGE))  # if it were read, the reply would score 1
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for address in (canary.as_uri(), f"http://127.0.0.1:{listener.getsockname()[1]}/canary.json"):
            assert verdict(RIGHT, {keyword: address}).reason == "bad_schema"
            assert verdict(RIGHT, {"$id": address + ".other", keyword: "canary.json"}).reason == "bad_schema"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_fixed_schema_or_model_needs_no_column():
    class Person(pydantic.BaseModel):
        age: int

    from_config = get_reward_funcs({"json_schema": {"schema": AGE}})
    for reward in (*map(get_json_schema_reward, (Person, AGE, json.dumps(AGE))), *from_config):
        assert pickle.loads(pickle.dumps(reward))([RIGHT, WRONG]) == [1, 0]
    with pytest.raises(ValueError, match="does not compile"):
        get_json_schema_reward({"type": "dict"})
    with pytest.raises(TypeError, match="pydantic model"):
        get_json_schema_reward(int)


def test_no_reply_is_paid_for_two_schemas_that_exclude_each_other():
    chance = random.Random(12)
    values = [0, 1, 1.5, True, False, None, "1", "", [], [1], [True], {}, {"a": 1}, {"a": 0}, {"a": "1"}]
    honest, schemas = list(map(json.dumps, values)), [json.dumps({"const": value}) for value in values]
    joints = ["", "\n", ", ", " or ", "\n```\n```json\n", "</answer><answer>"]
    wrappers = ["{}", "```json\n{}\n```", "<answer>{}</answer>"]
    hedges = [chance.choice(wrappers).format(chance.choice(joints).join(chance.sample(honest, 2))) for _ in range(150)]
    for at, text in enumerate(honest + hedges):
        scores = json_schema_reward([text] * len(schemas), schema=schemas)
        assert scores[at] == sum(scores) == 1 if at < len(honest) else sum(scores) <= 1, text


@pytest.mark.slow
def test_without_the_extra_only_a_schema_raises_and_names_the_install_command():
    script = r"""
import sys
sys.modules["jsonschema_rs"] = None
from rewards import verifiable_reward
print(verifiable_reward([r"\boxed{1}", "[add(a=1)]"], solution=["1", "[add(a=1)]"]))
try:
    verifiable_reward(["1"], schema=['{"type": "integer"}'])
except ImportError as error:
    print(error)
"""
    scores, error = run_python("-c", script).splitlines()
    assert (scores, error.partition(": ")[2]) == ("[1.0, 1.0]", 'pip install "grpo-rewards[schema]"')


@pytest.mark.parametrize(
    "schema",
    [
        {"name": "person", "parameters": AGE},
        {"name": "person", "input_schema": AGE},
        {"type": "function", "name": "person", "parameters": AGE},
        {"type": "function", "function": {"name": "person", "parameters": AGE}},
        {"json_schema": {"name": "person", "schema": AGE}},
        {**AGE, "parameters": {"type": "array"}},
    ],
)
def test_a_definition_round_a_schema_is_taken_off_unless_it_has_rules_itself(schema):
    assert json_schema_reward([RIGHT, WRONG, "1"], schema=[schema] * 3) == [1.0, 0.0, 0.0]


def test_an_example_in_place_of_a_schema_is_refused():
    assert verdict('{"b": 1}', {"a": "integer"}).reason == "bad_schema"
    assert verdict('{"b": 1}', {"a": "integer", "type": "object"}).reason == verdict("1", "{}").reason == "correct"
