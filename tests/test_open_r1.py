import inspect
import sys
from dataclasses import dataclass

import pytest
from support import box

from rewards import ConfigError, RewardsWarning, open_r1


def test_cosine_keeps_open_r1s_order_and_counts_characters():
    assert list(inspect.signature(open_r1.get_cosine_scaled_reward).parameters)[4] == "max_len"
    reward = open_r1.get_cosine_scaled_reward(-1.0, -0.5, 0.5, 1.0, 20)
    completions = [box("7") + " ", box("7") + " " * 31, box("8") + " "]
    assert reward(completions, ["7"] * 3, completion_ids=[[1]] * 3) == [0.75, 0.5, -0.75]


def test_len_reward_counts_characters_even_given_tokens():
    assert open_r1.len_reward([box("7"), box("7") + "."], ["7", "7"], completion_ids=[[1, 1], [1]]) == [0.5, -0.5]


def test_repetition_counts_lower_cased_words():
    assert open_r1.get_repetition_penalty_reward(2, -0.5)(["a b\nA B a", "a b", "a", ""]) == [-0.25, 0.0, 0.0, 0.0]


def test_repetition_splits_chinese_with_jieba():
    texts = ["这个 这个 这个".replace(" ", ""), "我们喜欢数学"]
    assert open_r1.get_repetition_penalty_reward(2, -1.0, "zh")(texts) == [-0.5, 0.0]
    assert open_r1.get_repetition_penalty_reward(2, -1.0)(texts) == [0.0, 0.0]


@pytest.mark.parametrize(
    ("arguments", "message"), [((2, 1.5), "^max_penalty 1.5 should not be positive$"), ((2, -1, "fr"), "'en', 'zh'")]
)
def test_repetition_checks_its_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        open_r1.get_repetition_penalty_reward(*arguments)


@dataclass
class ScriptArguments:
    """With the defaults of open-r1's own."""

    reward_funcs: tuple[str, ...] = ("code",)
    code_provider: str = "e2b"
    e2b_router_url: str | None = None
    morph_router_url: str | None = None
    enforce_same_language: bool = False


@pytest.fixture
def script(tmp_path, monkeypatch):
    def run(recipe, *command_line, **fields):
        (tmp_path / "recipe.yaml").write_text(f"reward_funcs: [code]\n{recipe}")
        monkeypatch.setattr(sys, "argv", ["grpo.py", "--config", str(tmp_path / "recipe.yaml"), *command_line])
        return open_r1.get_reward_funcs(ScriptArguments(**fields))

    return run


def test_a_recipe_that_names_no_provider_runs_here_and_says_so(script):
    with pytest.warns(RewardsWarning, match="on this machine"):
        assert script("", "--output_dir", "out") == [open_r1.code_reward]
    assert script("enforce_same_language: true", enforce_same_language=True)[0].enforce_same_language


@pytest.mark.parametrize(
    ("recipe", "command_line", "fields"),
    [
        ("code_provider: e2b", [], {}),
        ("", ["--code_provider", "e2b"], {}),
        ("", ["--code-prov=e2b"], {}),
        ("code_provider: morph", [], {"code_provider": "morph"}),
        ("e2b_router_url: router:8000", [], {"e2b_router_url": "router:8000"}),
        ("", ["--morph_router_url", "router"], {"morph_router_url": "router", "code_provider": "local"}),
    ],
)
def test_a_recipe_that_points_at_a_remote_provider_never_runs_here(script, recipe, command_line, fields):
    with pytest.raises(ConfigError, match="this machine"):
        script(recipe, *command_line, **fields)


@pytest.mark.parametrize("command_line", [[], ["--config", "not a recipe"]])
def test_arguments_from_elsewhere_are_taken_at_their_word(command_line, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["mine.py", *command_line])
    for config in (ScriptArguments(), {"reward_funcs": ["verifiable"], "e2b_router_url": "router"}):
        with pytest.raises(ConfigError, match="this machine"):
            open_r1.get_reward_funcs(config)
    assert open_r1.get_reward_funcs(ScriptArguments(("accuracy",), e2b_router_url="router"))
