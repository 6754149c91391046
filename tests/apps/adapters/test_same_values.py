"""One YAML file and one data set give the same values through every trainer and the service."""

import asyncio
import sys

import pytest
import yaml
from apps.adapters.callers import STOP, openrlhf_results, slime_sample, swift_table, verl_results
from apps.adapters.mixed import CONFIG, EXPECTED, ROWS, as_columns
from serving import Server

import rewards

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")]


@pytest.fixture(autouse=True)
def configured(fresh_start, monkeypatch):
    monkeypatch.setenv("REWARDS_CONFIG", str(CONFIG))


@pytest.fixture(scope="module")
def server():
    with Server("--config", CONFIG) as running:
        yield running


def test_trl(tmp_path):
    pytest.importorskip("trl")
    from trainer.scripted import scripted_trainer

    data = [{"prompt": row.prompt, "solution": row.label} for row in ROWS[::4]]
    weights = yaml.safe_load(CONFIG.read_text())["reward_weights"]
    turns = [[row.response + STOP for row in ROWS]]
    trainer = scripted_trainer(tmp_path, rewards.get_reward_funcs(CONFIG), data, turns, reward_weights=weights)
    trainer.train()
    columns = zip(*trainer._logs["rewards"].values(), strict=True)
    assert [sum(map(float.__mul__, weights, row)) for row in columns] == EXPECTED
    assert trainer.state.log_history[0]["reward"] == pytest.approx(sum(EXPECTED) / len(EXPECTED))


@pytest.mark.parametrize("path", ["pkg://rewards.verl", rewards.verl.__file__], ids=["package", "file"])
def test_verl(path):
    results = verl_results(ROWS, path=path)
    assert [result["reward_score"] for result in results] == EXPECTED
    logged = [result["reward_extra_info"] for result in results]
    assert [row["acc"] for row in logged] == [value >= 1 for value in EXPECTED]
    keys = {"score", "acc", "pred", "reason", "verifiable_reward", "think_format_reward"}
    assert all(row.keys() == keys for row in logged)


@pytest.mark.parametrize("max_prompt", [10_000, 20], ids=["whole prompt", "prompt cut on the left"])
@pytest.mark.parametrize("way", ["file", "http"])
def test_openrlhf(way, max_prompt, server):
    results = openrlhf_results(
        ROWS, rewards.openrlhf.__file__ if way == "file" else server.url + "/openrlhf", max_prompt
    )
    assert [result["reward"] for result in results] == EXPECTED
    assert [result["scores"] for result in results] == [value >= 1 for value in EXPECTED]
    assert results[1]["extra_logs"] == {"verifiable_reward": 0.0, "think_format_reward": 1.0}
    assert {type(result[name]) for result in results for name in ("reward", "scores")} == {float}


def test_swift(tmp_path):
    table = swift_table(ROWS, ["rewards", "rewards_verifiable", "rewards_think_format_reward"], tmp_path)
    whole, right, tidy = table.values()
    assert whole == [a + b / 4 for a, b in zip(right, tidy, strict=True)] == EXPECTED


def test_slime():
    samples = list(map(slime_sample, ROWS))
    assert asyncio.run(rewards.slime.reward(None, samples)) == EXPECTED
    assert [asyncio.run(rewards.slime.reward(None, sample)) for sample in samples] == EXPECTED


def test_the_service(server):
    assert rewards.get_remote_reward(server.url)(**as_columns()) == EXPECTED
    bodies = [{"prompt": row.prompt, "response": row.response + STOP, "label": row.label} for row in ROWS]
    assert [server.ask("/slime", body)[1] for body in bodies] == EXPECTED
