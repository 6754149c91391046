"""What the adapters make of their trainers' samples."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
from apps.adapters.callers import Sample, slime_sample, swift_table
from apps.adapters.mixed import Row, thought
from support import box

from rewards import REWARD_FUNCS_REGISTRY, RewardsWarning, slime
from rewards._apps.adapters.queries import response_in
from rewards.openrlhf import reward_func
from rewards.verl import compute_score

STOPS = ["<|im_end|>", "<|im_end|>\n<|endoftext|>", "</s>", "<｜end▁of▁sentence｜>", "<|eot_id|>", "<end_of_turn><eos>"]
TURN = "<|im_end|>\n<|im_start|>assistant\n"
SHOTS = f"<|im_start|>user\n3+4?{TURN}{box('7')}<|im_end|>\n<|im_start|>user\n"


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "rewards.yaml").write_text(text)
        monkeypatch.setenv("REWARDS_CONFIG", str(tmp_path / "rewards.yaml"))

    return write


@pytest.mark.parametrize("stop", STOPS)
def test_a_stop_token_or_a_prompt_changes_no_reward(stop, configure):
    configure("""
    - verifiable
    - format
    - tag_count
    - think_format_reward
    - reasoning_steps
    - by_characters: {from: rewards.open_r1.get_cosine_scaled_reward}
    - by_words: {from: rewards.open_r1.get_repetition_penalty_reward, ngram_size: 1, max_penalty: -1}
    """)
    prompt = f"Step 1: think. Step 2: write <think>\n</think>\n<answer>\n{box('7')}\n</answer>{TURN}"
    for text in (thought("<answer>\n7\n</answer>"), "7", "so so ", "", "<think>\n7\n"):
        clean = compute_score("mine", text, "7")
        result = reward_func([prompt + text + stop], [prompt], ["7"])
        assert (result["rewards"], result["scores"]) == (clean["score"], clean["acc"])
        assert result["extra_logs"].items() < clean.items()
        assert asyncio.run(slime.reward(None, Sample(prompt, text + stop, "7"))) == clean["score"]


@pytest.mark.parametrize(
    ("prompt", "decoded"),
    [
        (f"{SHOTS}1+1?{TURN}", f"{SHOTS}1+1?{TURN}"[25:]),
        (f"{SHOTS}1+1?{TURN}", TURN[4:]),
        (f"{SHOTS}é 1+1?{TURN}", f"\ufffd 1+1?{TURN}"),
        (f"{SHOTS}<|image_pad|>{TURN}", f"{SHOTS}{'<|image_pad|>' * 9}{TURN}"),
        (f"{SHOTS}<image>{TURN}", f"{SHOTS}<img><pad></img>{TURN}"),
        (f"{SHOTS}cafe\u0301{TURN}", f"{SHOTS}café{TURN}"),
        (f"Question: {box('1')} <image> and now. Question:", f"Question: {box('1')} <pad> and now. Question:"),
        (f"{SHOTS}1+1?{TURN}", f"<s>{SHOTS}1+1?{TURN}"),
    ],
    ids=["cut", "cut short", "cut in a letter", "image", "other image", "composed", "ends as it starts", "start token"],
)
@pytest.mark.parametrize("response", ["", "It is 2.", f"{box('1')}{TURN}{box('2')}"])
def test_the_response_is_found_after_a_prompt_that_was_changed(prompt, decoded, response):
    assert response_in(decoded + response, prompt) == response


def test_an_end_that_earlier_turns_share_is_not_taken_for_theirs():
    prompt = f"{SHOTS}1+1?{TURN}"
    assert response_in(prompt.replace("|>", "|> ") + "It is 2.", prompt) == "It is 2."


def test_a_query_without_its_prompt_is_not_paid():
    with pytest.warns(RewardsWarning, match="end of its prompt"):
        assert reward_func([box("7")], ["Some other prompt"], ["7"])["rewards"] == 0


def test_a_prompt_that_opens_the_reasoning_counts():
    texts = [box("7"), "</think>" + box("7")]
    assert reward_func(["Sum? <think>" + text for text in texts], ["Sum? <think>"] * 2, [7, 7])["rewards"] == [0, 1]


def test_none_becomes_zero_with_one_warning(recwarn):
    assert [reward_func([box("7")], [""], [""])["rewards"] for _ in range(2)] == [0.0, 0.0]
    assert sum("allows no None" in str(warning.message) for warning in recwarn) == 1


def test_openrlhf_is_told_the_cause_of_a_fault(configure, caplog):
    configure("- cosine")
    with pytest.raises(TypeError, match="completion_ids"):
        reward_func(["7"], [""], ["7"])
    assert [record.levelname for record in caplog.records] == ["ERROR"]


@pytest.mark.parametrize(
    "mix",
    [
        "{reward_funcs: [accuracy, think_format_reward], reward_weights: [0.1, 5]}",
        "- get_scaled_reward: {reward: accuracy, low: 2, high: 3}",
        "- get_gated_reward: {reward: tag_count, when: accuracy}",
        "- get_routed_reward: {routes: {mine: {get_weighted_reward: {rewards: [accuracy, tag_count]}}, x: code}}",
        "- rewards.open_r1.get_cosine_scaled_reward",
    ],
)
def test_acc_tells_only_whether_the_answer_is_right(mix, configure):
    configure(mix)
    assert [compute_score("mine", text, "7")["acc"] for text in (box("7"), thought(box("8")))] == [1, 0]


def test_slime_counts_the_responses_tokens_and_goes_by_its_groups(configure):
    configure("- length")
    rows = [Row("", "p" * 9, "7", box("7") + " " * size, 0) for size in (0, 4, 8, 12)]
    samples = [slime_sample(row, group_index=at // 2) for at, row in enumerate(rows)]
    assert asyncio.run(slime.reward(None, samples)) == [0.5, -0.5, 0.5, -0.5]


def test_slime_gets_a_dict_if_it_asks_for_a_key_and_metadata_are_columns(configure):
    configure("- get_routed_reward: {by: rm_type, routes: {math: correctness_reward}}")
    sample = Sample("", "<answer>7</answer>", "7", {"rm_type": "math"})
    assert asyncio.run(slime.reward(SimpleNamespace(reward_key="score"), sample)) == {"score": 2, "acc": 1}


def test_slimes_loop_runs_on_while_a_sample_is_graded(configure, monkeypatch):
    loop_ran = threading.Event()
    monkeypatch.setitem(REWARD_FUNCS_REGISTRY, "waits", lambda completions: [float(loop_ran.wait(30))])
    configure("- waits")

    async def rollout():
        asyncio.get_running_loop().call_soon(loop_ran.set)
        return await slime.reward(None, Sample())

    assert asyncio.run(rollout()) == 1


@pytest.mark.slow
def test_swift_has_a_class_for_each_reward_and_groups_by_prompt_id(configure, tmp_path):
    configure("- short: {from: get_overshoot_punishment, max_length: 10}")
    rows = [Row(group, "p", "7", box("7") + " " * size, 0) for group, size in zip("aabb", (0, 1, 6, 11), strict=True)]
    table = swift_table(rows, ["rewards_length", "rewards_short"], tmp_path)
    assert table == {"rewards_length": [0.5, -0.5, 0.5, -0.5], "rewards_short": [0, 0, -0.5, -1]}
    with pytest.raises(TypeError, match="completion_ids"):
        swift_table(rows, ["rewards_short"], tmp_path, has_tokens=False)
    from swift.rewards import orms

    assert orms["accuracy"].__module__.startswith("swift.")
