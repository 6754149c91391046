"""`with_monitor` changes no reward, and logs the figures that `score` reports."""

import asyncio
import pickle

import pytest

from rewards import (
    accuracy_reward,
    get_cosine_scaled_reward,
    get_gated_reward,
    think_format_reward,
    with_monitor,
)
from rewards.audit import probe, score

REPLIES = [r"The sum is surely \boxed{7}", r"<think>Hm.</think>\boxed{8}", "", r"\boxed{9}", "", r"\boxed{7}"]
BATCH = {
    "prompts": ["a", "a", "a", "b", "b", "b"],
    "completions": REPLIES,
    "completion_ids": [[1] * len(reply) for reply in REPLIES],
    "solution": ["7"] * 6,
}


def brief(completions, **kwargs):
    return [-len(completion) / 20 for completion in completions]


async def brief_later(completions, **kwargs):
    await asyncio.sleep(0)
    return brief(completions)


def exact(completions, solution, **kwargs):
    return [float(f"{{{gold}}}" in completion) for completion, gold in zip(completions, solution, strict=True)]


def partly(completions, solution, **kwargs):
    return [value / 2 for value in exact(completions, solution)]


def figures(rewards, batch=BATCH):
    logs = []
    for reward in rewards:
        reward(**batch, log_metric=lambda *metric: logs.append(metric))
    own = [(name.removeprefix("monitor/"), value) for name, value in logs if name.startswith("monitor/")]
    assert len(own) == len(dict(own))
    return dict(own)


@pytest.mark.parametrize(
    "mix",
    [
        [accuracy_reward, brief],
        [brief_later, accuracy_reward],
        [exact, brief],
        [partly, brief],
        [get_cosine_scaled_reward(30), think_format_reward],
        [get_gated_reward("think_format_reward", when="accuracy"), brief],
    ],
)
def test_the_figures_are_those_of_score(mix):
    rows = [dict(zip(BATCH, cells, strict=True)) for cells in zip(*BATCH.values(), strict=True)]
    signal = score(rows, mix, weights=[1, 2], prompt_column="prompts").signal
    expected = {"inverted": signal.inverted, "gives_up": signal.gives_up}
    expected |= {f"advantage_share/{name}": share for name, share in signal.advantage_share.items()}
    assert len(signal.advantage_share) == 2
    assert (signal.inverted is None) == (partly in mix)
    assert figures(with_monitor(mix, [1, 2])) == pytest.approx({k: v for k, v in expected.items() if v is not None})


def test_names_values_and_logs_stay_the_same_also_after_pickling():
    mix = [accuracy_reward, think_format_reward, get_cosine_scaled_reward(30), brief]
    for plain, monitored in zip(mix, pickle.loads(pickle.dumps(with_monitor(mix))), strict=True):
        before, after = {}, {}
        assert monitored.__name__ == plain.__name__
        assert monitored(**BATCH, log_extra=after.__setitem__) == plain(**BATCH, log_extra=before.__setitem__)
        assert after == before
    assert with_monitor([accuracy_reward])[0](["7.01"], ["7"], rel_tol=0.01) == [1.0]


def test_each_reward_is_called_once_for_a_batch():
    calls = []

    def counted(completions, solution, **kwargs):
        calls.append(len(completions))
        return exact(completions, solution)

    rewards = with_monitor([counted, brief])
    assert figures(rewards) == figures(rewards) != {}
    assert calls == [6, 6]


def test_scores_of_different_batches_are_never_combined():
    first, second = with_monitor([accuracy_reward, brief])
    assert figures([first]) == figures([second], BATCH | {"completions": REPLIES[::-1]}) == {}
    assert figures([first, second]) == figures(with_monitor([accuracy_reward, brief]))


def test_a_monitored_mix_can_be_probed():
    mix = [accuracy_reward, think_format_reward]
    assert probe(with_monitor(mix), weights=[1, 2]).faults == probe(mix, weights=[1, 2]).faults != []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((accuracy_reward,), "a list"),
        (([],), "a list"),
        ((["accuracy"],), "get_reward_funcs"),
        (([brief], [1, 2]), "weights"),
    ],
)
def test_a_mistake_is_refused_at_once(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        with_monitor(*arguments)
