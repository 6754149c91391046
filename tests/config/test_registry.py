import asyncio
import pickle
import sys
from types import SimpleNamespace

import pytest
from support import box

import rewards
from rewards import REWARD_FUNCS_REGISTRY, ConfigError, get_reward_funcs, open_r1, registry

OWN_MODULE = """
def scaled(completions, scale=1.0, **kwargs):
    return [scale] * len(completions)

async def later(completions, scale=1.0, **kwargs):
    return [scale] * len(completions)

def logging(completions, log_extra, **kwargs):
    log_extra("seen", completions)
    return [0.0] * len(completions)

class Constant:
    def __init__(self, value):
        self.value = value
    def __call__(self, completions, **kwargs):
        return [self.value] * len(completions)
"""


@pytest.fixture
def yaml_file(tmp_path, monkeypatch):
    """Writes a YAML file into a working directory that also holds the user's own module."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own.py").write_text(OWN_MODULE)

    def write(content):
        (tmp_path / "rewards.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "rewards.yaml"

    yield write
    sys.modules.pop("own", None)


def test_holds_every_ready_reward_and_open_r1s_names():
    ready = {name for name in rewards.__all__ if name.endswith("_reward") and not name.startswith("get_")}
    names = "accuracy format tag_count reasoning_steps length cosine repetition_penalty soft_overlong_punishment"
    others = {*names.split(), "code", "binary_code", "verifiable", "code_format", "get_soft_overlong_punishment"}
    others |= {"cf_code", "ioi_code"}
    others |= {"choice", "qa", "qa_f1", "tool_call", "json_schema", "sql"}
    others |= {"box", "point", "text_similarity", "json_match"}
    others |= {"instruction", "language", "calibration", "tool_use_penalty"}
    assert type(REWARD_FUNCS_REGISTRY) is dict
    assert REWARD_FUNCS_REGISTRY.keys() == ready | others


@pytest.mark.parametrize("key", REWARD_FUNCS_REGISTRY)
def test_every_key_is_an_attribute(key):
    assert getattr(registry, key) is REWARD_FUNCS_REGISTRY[key]


def test_presets():
    assert registry.get_soft_overlong_punishment([[0] * 1152]) == [-0.5]
    assert registry.soft_overlong_punishment([[0] * 14336]) == [-0.5]
    assert registry.cosine([box("1")], [1], [[0] * 500]) == [0.75]


def test_users_add_keys(monkeypatch):
    monkeypatch.setitem(REWARD_FUNCS_REGISTRY, "mine", lambda completions, **kwargs: [2.0])
    assert get_reward_funcs(["mine"]) == [registry.mine] == [REWARD_FUNCS_REGISTRY["mine"]]


def test_an_unknown_attribute_offers_the_nearest():
    with pytest.raises(AttributeError, match="Did you mean 'cosine'"):
        registry.cosin  # noqa: B018


@pytest.mark.parametrize(
    "config",
    [
        [{"cosine": {"max_len": 8}}],
        [("cosine", {"max_len": 8})],
        [{"name": "cosine", "max_len": 8}],
        {"cosine": {"max_len": 8}},
        [{"get_cosine_scaled_reward": {"max_len": 8}}],
        [{"rewards.registry.cosine": {"max_len": 8}}],
    ],
)
def test_ways_to_give_parameters(config):
    assert get_reward_funcs(config) == [rewards.get_cosine_scaled_reward(8)]


def test_a_ready_reward_takes_its_factorys_parameters():
    loose, strict = get_reward_funcs([{"reasoning_accuracy_reward": {"rel_tol": 0.1}}, {"binary_code": {"timeout": 1}}])
    assert loose(["</think>" + box("1.05"), box("1")], [1, 1]) == [1.0, 0.0]
    assert (strict.__name__, strict.binary) == ("binary_code_reward", True)


@pytest.mark.parametrize("make", [dict, SimpleNamespace])
def test_open_r1s_fields_build_open_r1s_variants(make):
    names = ["cosine", "repetition_penalty", "length", "soft_overlong_punishment", "code_format", "accuracy"]
    fields = make(reward_funcs=names, cosine_max_len=18, repetition_n_grams=1, code_language="cpp", learning_rate=1)
    cosine, repetition, length, overlong, code_format, accuracy = get_reward_funcs(fields)
    assert cosine([box("1"), box("2")], [1, 1]) == [0.75, -0.25]
    assert repetition(["a a"]) == [-0.5]
    assert (length, accuracy) == (open_r1.len_reward, rewards.accuracy_reward)
    assert (overlong.max_completion_len, code_format.language) == (16384, "cpp")


def test_rewards_config_tunes_keys_and_defines_new_ones(yaml_file, monkeypatch):
    path = yaml_file(
        """
cosine: {max_len: 8, min_value_correct: 25e-2}
short: {from: get_overshoot_punishment, max_length: 2}
bonus: {from: own.scaled, scale: 0.5}
constant: {from: own.Constant, value: 3.0}
remote: {from: own.later, scale: 4.0}
"""
    )
    monkeypatch.setenv("REWARDS_CONFIG", str(path))
    assert registry.cosine([box("1")], [1], [[0] * 8]) == [0.25]
    assert (registry.short.__name__, registry.short([[0] * 3])) == ("short", [-0.5])
    assert (registry.bonus.__name__, pickle.loads(pickle.dumps(registry.bonus))(["x"])) == ("bonus", [0.5])
    assert registry.constant(completions=["x"]) == [3.0]
    assert asyncio.run(registry.remote(completions=["x"])) == [4.0]
    assert get_reward_funcs([{"cosine": {"max_len": 4}}])[0].min_value_correct == 0.25
    assert REWARD_FUNCS_REGISTRY["cosine"].max_len == 1000


def test_a_key_can_be_from_one_that_is_tuned_or_new():
    config = {"cosine": {"max_len": 7}, "second": {"from": "cosine", "min_len": 2}, "third": {"from": "second"}}
    built = [(reward.__name__, reward.max_len, reward.min_len) for reward in get_reward_funcs(config)]
    assert built == [("cosine_scaled_reward", 7, 0), ("second", 7, 2), ("third", 7, 2)]


def test_rewards_config_applies_in_a_recipe(yaml_file, monkeypatch):
    monkeypatch.setenv("REWARDS_CONFIG", str(yaml_file("code: {timeout: 1}")))
    assert get_reward_funcs({"reward_funcs": ["code"]})[0].timeout == 1


def test_a_misspelt_key_in_rewards_config_is_not_ignored(yaml_file, monkeypatch):
    monkeypatch.setenv("REWARDS_CONFIG", str(yaml_file("cosin: {max_len: 8}")))
    with pytest.raises(ConfigError, match=r"rewards.yaml.*Did you mean 'cosine'"):
        registry.cosine  # noqa: B018


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf- cosine:\r\n    max_len: 512\r\n",
        "- cosine: {max_len: 512}".encode("utf-16"),
        "- cosine: {max_len: 0512}",
        "- cosine: {max_len: 5.12e2}",
        "---\n# tuned\ncosine:\n  max_len: 512  # tokens\n",
    ],
)
def test_files_as_people_save_them(yaml_file, content):
    assert get_reward_funcs(yaml_file(content))[0].max_len == 512


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- acuracy", "'acuracy'.*Did you mean 'accuracy'"),
        ("- cosine: {max_length: 5}", "'cosine'.*'max_length'.*Did you mean 'max_len'"),
        ("- cosine: {max_len: long}", "'cosine'.*`max_len` must be a whole number"),
        ("- cosine: {max_len: 1:30}", "whole number"),
        ("- cosine: {max_len: -5}", "'cosine'.*at least 1"),
        ("- cosine: {min_value_wrong: '0,5'}", "must be a number"),
        ("- soft_overlong_punishment: {max_completion_len: 100}", "soft_punish_cache.*Lower it"),
        ("- format: {reward: 2}", "'format'.*It takes none"),
        ("- get_cosine_scaled_reward", "max_len"),
        ("- cosine:\n  max_len: 5", "indented below it"),
        ("- cosine: 5", "Cannot read the entry"),
        ("- accuracy\n- accuracy_reward", "both be logged as 'accuracy_reward'"),
        ("- mine: {from: own.scaled, scal: 2}", "'mine'.*Did you mean 'scale'"),
        ("- own.scald", "Did you mean 'scaled'"),
        ("- nowhere.f", "cannot import nowhere"),
        ("- cosine: {max_len: 5, max_len: 6}", "line 1: 'max_len' is given twice"),
        ("- accuracy\n- cosine: {max_len: 5", "rewards.yaml is not valid YAML: line 2"),
        ("cosine:\n\tmax_len: 5", "line 2.*spaces only"),
        (b"- accuracy # caf\xe9", "UTF-8"),
        ("", "names no rewards"),
        ("- !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("&a [*a]", "aliases"),
        ("[" * 5000, "nested too deeply"),
        ("reward_funcs: [cosine]\ncosine_max_length: 5", "Did you mean 'cosine_max_len'"),
        ("reward_funcs: [cosine]\ncosine_max_len: 0", "`cosine_max_len` must be at least 1"),
        ("reward_funcs: [cosine]\ncosine_min_value_wrong:", "`cosine_min_value_wrong` must be a number"),
        ("- cosine:\u00a0\n    max_len: 5", "no-break space"),
        ("reward_funcs: [cosine: {min_len: 5}]\ncosine_max_len: 30", "Keep one of them"),
        ("reward_funcs: [accuracy]\nreward_weight: [2]", "Did you mean 'reward_weights'"),
        ("reward_funcs: [accuracy]\nweights: [2]", "'weights'. Did you mean 'reward_weights'"),
        ("reward_funcs: [accuracy]\nWeight: 2", "Did you mean 'reward_weights'"),
        ("reward_funcs: [accuracy]\nrewrd-weights: [2]", "Did you mean 'reward_weights'"),
        ("reward_funcs: [accuracy]\nreward_func_weights: [2]", "Did you mean 'reward_weights'"),
        ("model_name_or_path: m\nrewards: [qa]", "Did you mean 'reward_funcs'"),
        ("- think_format_reward: {weight: 0.2}", "unknown parameter 'weight'.*add `reward_weights"),
        ("- {name: own.scaled, weight: 0.2}", "unknown parameter 'weight'.*add `reward_weights"),
        ("accuracy: 1\nformat: 0.2", "add `reward_weights"),
        ("- accuracy\n- weights: [2]", "add `reward_weights"),
        ("rewards: [accuracy]\nweights: [2]", "under `reward_funcs:`"),
        ("- format: {wait: 2}", r"It takes none\.$"),
        ("- a: {from: b}\n- b: {from: a}", "no reward named 'b'"),
        ("reward_funcs: [code]\ncode_provider: e2b", "only provider"),
        ("reward_funcs: [accuracy]\nreward_weights: [1, 2]", "list of 1 numbers"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_names_the_entry_and_the_fix(yaml_file, content, message):
    with pytest.raises(ConfigError, match=message):
        get_reward_funcs(yaml_file(content))


@pytest.mark.parametrize("key", ["cosine", "length"])
@pytest.mark.parametrize("through", ["a list", "a recipe", "REWARDS_CONFIG", "a weighted sum"])
def test_a_length_reward_asks_the_accuracy_beside_it(key, through, yaml_file, monkeypatch):
    listed = [key, {"accuracy": {"rel_tol": 0.01}}]
    if through == "REWARDS_CONFIG":
        monkeypatch.setenv("REWARDS_CONFIG", str(yaml_file("accuracy: {rel_tol: 0.01}")))
        reward = getattr(registry, key)
    elif through == "a weighted sum":
        reward = rewards.get_weighted_reward(listed, [1, 0])
    else:
        reward = get_reward_funcs({"reward_funcs": listed} if through == "a recipe" else listed)[0]
    near, far, _ = reward([box("9.8"), box("9.0"), "..." * 9], ["9.81"] * 3, completion_ids=[[1], [1], [1, 2]])
    assert near > 0 >= far


def test_a_length_reward_that_was_told_whom_to_ask_keeps_to_it():
    mine = rewards.get_cosine_scaled_reward(5)
    assert get_reward_funcs(["code", mine])[1] is mine
    assert get_reward_funcs(["code", "cosine"])[1].correct == rewards.get_code_reward()
    assert get_reward_funcs(["code", {"cosine": {"correct": "accuracy"}}])[1].correct == rewards.get_accuracy_reward()
    assert get_reward_funcs(["code", {"accuracy": {"rel_tol": 0.1}}, "cosine"])[2].correct.rel_tol == 0.1


@pytest.mark.parametrize("source", ["length", "correctness_reward", "reasoning_accuracy_reward", "own.logging"])
def test_two_keys_for_one_reward_never_log_one_column(source, yaml_file):
    logged = []
    for reward in get_reward_funcs([source, {"second": {"from": source}}]):
        reward(completions=[box("1")], solution=["1"], log_extra=lambda column, values: logged.append(column))
    assert len(logged) == len(set(logged)) > 1


@pytest.mark.parametrize("field", ["weight_decay", "scale_rewards", "reward_model_name_or_path", "init_lora_weights"])
def test_a_trainers_field_is_not_taken_for_a_misspelling(field):
    assert get_reward_funcs({"reward_funcs": ["accuracy"], field: 1}) == [rewards.accuracy_reward]


def test_a_missing_file_is_named():
    with pytest.raises(ConfigError, match=r"Cannot read nowhere.yaml"):
        get_reward_funcs("nowhere.yaml")
