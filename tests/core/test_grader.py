"""What a user's own grader can do."""

import asyncio
import dataclasses
import re
import warnings
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from support import ROOT, box

from examples.countdown import countdown_reward
from rewards import (
    Batch,
    Grader,
    RewardsWarning,
    Verdict,
    accuracy_reward,
    get_gated_reward,
    get_len_reward,
    get_scaled_reward,
    get_weighted_reward,
    read_reply,
)
from rewards.audit import Scorer, check


@dataclass(frozen=True)
class Share(Grader):
    """The share of the wanted words that the answer has."""

    columns = ("words|terms",)

    def reference(self, row):
        return (row.get("words") or row["terms"]).split()

    def grade(self, reply, reference):
        return sum(word in (reply.answer or "") for word in reference) / len(reference)


def public_members():
    return {name for name in dir(Grader) if not name.startswith("_")}


def test_it_has_few_public_members_and_the_manual_names_each():
    manual = (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert len(public_members()) <= 16
    assert [name for name in public_members() if not re.search(rf"^\| .*`{name}\b", manual, re.MULTILINE)] == []


def test_a_number_becomes_a_verdict():
    verdicts = Share().score(Batch(["a b", "a", "c", "<think>a b"], terms=["a b"] * 4))
    assert [(v.reward, v.reason, v.correct) for v in verdicts] == [
        (1.0, "correct", True),
        (0.5, "partial", False),
        (0.0, "wrong", False),
        (0.0, "unfinished_reasoning", False),
    ]


@pytest.mark.parametrize("result", ["1", float("nan"), float("inf"), [1]])
def test_what_is_no_number_is_a_bug_that_costs_its_row(result, monkeypatch):
    class Odd(Grader):
        def grade(self, reply, reference):
            return result if reply.final == "odd" else True

    monkeypatch.delenv("REWARDS_NO_GUARD")
    with pytest.warns(RewardsWarning, match="TypeError"):
        assert [v.reason for v in Odd().score(Batch(["odd", "even"]))] == ["internal_error", "correct"]


class Meeting(Grader):
    """No row ends before all have begun."""

    def __init__(self):
        vars(self).update(barrier=asyncio.Barrier(3), loops=set())

    async def grade(self, reply, reference):
        self.loops.add(asyncio.get_running_loop())
        await asyncio.wait_for(self.barrier.wait(), 30)
        return 1 / int(reply.final)


def test_the_coroutines_of_a_batch_run_together_on_one_lasting_loop():
    reward = Meeting()

    async def from_a_running_loop():
        return reward(["1", "2", "4"])

    assert reward(["1", "2", "4"]) == asyncio.run(from_a_running_loop()) == [1.0, 0.5, 0.25]
    assert len(reward.loops) == 1


def test_a_coroutine_that_raises_costs_only_its_row(monkeypatch):
    monkeypatch.delenv("REWARDS_NO_GUARD")
    assert [v.reason for v in Meeting().score(Batch(["1", "0", "2"]))] == ["correct", "internal_error", "partial"]


def test_a_coroutine_may_call_another_async_reward():
    class Outer(Grader):
        async def grade(self, reply, reference):
            return sum(Meeting()([reply.final] * 3))

    assert Outer()(["4"]) == [0.75]


@pytest.mark.parametrize("name", ["parts", "values", "log", "judges", "votes", "layouts", "describe", "func", "floor"])
def test_an_option_may_have_any_other_name(name):
    def grade(self, reply, reference):
        return float(reply.answer == str(getattr(self, name)))

    namespace = {"grade": grade, "columns": ("solution",)}
    kind = dataclasses.make_dataclass("Mine", [(name, int, 2)], bases=(Grader,), namespace=namespace, frozen=True)
    logged, rows = {}, {"solution": [0, 0]}
    assert kind()(["2", "3"], **rows, log_extra=logged.__setitem__) == [1.0, 0.0]
    assert logged["mine_reward/reason"] == ["correct", "wrong"]
    assert get_weighted_reward([kind()]).with_options(**{name: 3})(["2", "3"], **rows) == [0.0, 1.0]
    assert check([{"solution": 0}], [kind()]).ok


def test_an_option_that_would_hide_a_method_is_refused():
    kind = dataclasses.make_dataclass("Mine", [("score", float, 1.0)], bases=(Grader,), frozen=True)
    with pytest.raises(TypeError, match="cannot be named `score`"):
        kind()


def test_any_error_in_reference_costs_only_its_row_and_check_names_it():
    assert Share()(["a", "a"], words=["a", 7]) == [1.0, None]
    (fault,) = check([{"words": "a"}, {"words": 7}], [Share()]).row_faults
    assert fault.place == "row:2" and "AttributeError" in fault.fault


MIXED = {"solution": ["7", None], "nums": [None, [6, 2]], "target": [None, 12]}
REPLIES = [box("7"), "<answer>6 * 2</answer>"]


def plain_countdown(completions, nums, target, **kwargs):
    return countdown_reward(completions, nums=nums, target=target)


class Trainer(SimpleNamespace):
    """As much of TRL's as tells a reward which others it is mixed with."""

    processing_class = SimpleNamespace(apply_chat_template=None)

    def log_metric(self, name, value):
        pass


def in_a_trainer(rewards, columns):
    trainer = Trainer(reward_funcs=rewards)
    return [reward(REPLIES, **columns, log_metric=trainer.log_metric) for reward in rewards]


MIXES = {
    "weighted": lambda rewards, columns: get_weighted_reward(rewards)(REPLIES, **columns),
    "scorer": lambda rewards, columns: Scorer(rewards)({"completion": REPLIES, **columns}),
    "trainer": in_a_trainer,
}


@pytest.mark.parametrize("mix", MIXES)
def test_a_row_for_a_users_reward_is_no_fault_of_ours(mix):
    with warnings.catch_warnings(action="error"):
        MIXES[mix]([accuracy_reward, countdown_reward], MIXED)
    with warnings.catch_warnings(record=True, action="always") as warned:
        MIXES[mix]([accuracy_reward, plain_countdown], MIXED)
    assert not any("accuracy" in str(warning.message) for warning in warned)


@pytest.mark.parametrize("mix", MIXES)
def test_a_row_that_no_reward_of_the_mix_can_read_is_still_a_fault(mix):
    with pytest.warns(RewardsWarning, match="accuracy_reward gives a row None"):
        MIXES[mix]([accuracy_reward, countdown_reward], MIXED | {"target": [None, None]})


def test_an_unreadable_gold_is_a_fault_though_other_rewards_look_in_its_column():
    reward = get_weighted_reward(["verifiable", {"accuracy": {"column": "target"}}])
    assert [v.reason for v in reward.score(Batch(["1"] * 2, solution=["proof", None], target=[None, "proof"]))] == [
        "bad_gold",
        "not_applicable",
    ]


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        (get_weighted_reward(["accuracy", "think_format_reward"]), [True, False, None]),
        (get_scaled_reward("accuracy", -1, 0), [True, False, None]),
        (get_gated_reward("think_format_reward", when="accuracy"), [True, False, None]),
        (get_len_reward(), [True, False, None]),
        (get_weighted_reward(["think_format_reward"]), [None, None, None]),
    ],
)
def test_a_verdict_says_whether_the_reply_is_correct_whatever_its_value(reward, expected):
    batch = Batch([box("7"), "<think>Hm.</think>" + box("8"), box("7")], solution=[7, 7, None])
    assert [verdict.correct for verdict in reward.score(batch)] == expected


def test_a_grader_may_say_itself_what_is_correct():
    class Close(Grader):
        def grade(self, reply, reference):
            return Verdict(float(reply.final), "close", correct=float(reply.final) >= 0.5)

    assert get_gated_reward(lambda completions: [9, 9], when=Close())(["0.6", "0.4"]) == [9.0, 0.0]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think><answer>1</answer></think><answer>(6 - 2) * 3</answer>", "(6 - 2) * 3"),
        (r"So it is $\boxed{\frac12}$.", r"\frac12"),
        ("I looked it up.\nAnswer: **Lima**", "Lima"),
        ('{"answer": "north"}', "north"),
        ("e2e4", "e2e4"),
        ("<think><answer>1</answer>", None),
        ("<answer>Lima</answer> or <answer>Quito</answer>", None),
        ("", None),
    ],
)
def test_a_reply_knows_its_final_answer(text, answer):
    assert read_reply(text).answer == answer
