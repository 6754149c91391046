import pytest
from support import box

from rewards.verl import compute_score


def test_every_sample_has_the_same_keys_and_no_none():
    samples = [(box("2"), "2"), ("no idea", "2"), (box("2"), None), (box("\ud83d"), ["2"])]
    results = [compute_score("math", text, gold, {}, reward_router_address=None) for text, gold in samples]
    assert [result["score"] for result in results] == [1.0, 0.0, 0.0, 0.0]
    assert [result["reason"] for result in results] == ["correct", "no_answer", "bad_gold", "unreadable_answer"]
    assert [result["pred"] for result in results] == ["2", "", "2", "\\ud83d"]


@pytest.mark.slow
def test_verls_own_loader_finds_it_and_passes_options():
    loader = pytest.importorskip("verl.trainer.ppo.reward")
    from omegaconf import OmegaConf

    options = {"rel_tol": 0.01, "reasoning_delimiters": ["</think>"]}
    function = {"path": "pkg://rewards.verl", "name": "compute_score", "reward_kwargs": options}
    score = loader.get_custom_reward_fn(OmegaConf.create({"reward": {"custom_reward_function": function}}))
    texts = ["</think>" + box("9.8"), "</think>" + box("9"), box("9.8")]
    results = [score(data_source="x", solution_str=text, ground_truth="9.81", extra_info={}) for text in texts]
    assert [result["reason"] for result in results] == ["correct", "wrong", "unfinished_reasoning"]
