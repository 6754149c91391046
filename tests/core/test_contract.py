"""What every reward promises. Each is tested on its own example, so nothing here knows a family."""

import copy
import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from cases.degenerate import ANSWERS, TEXTS
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, PIECES

import rewards
from examples.countdown import countdown_reward
from rewards import REWARD_FUNCS_REGISTRY, open_r1
from rewards._apps.audit.introspection import empty_row, examples_of
from rewards._core.composite import is_correctness_grader, layouts_of, parts_of, within
from rewards._core.functions import as_grader
from rewards._core.grader import needed_columns
from rewards.audit import check, probe

REWARDS = {
    **{reward.__name__: reward for reward in REWARD_FUNCS_REGISTRY.values()},
    "countdown": countdown_reward,
    "overshoot": rewards.get_overshoot_punishment(10),
    "tags": rewards.get_format_reward(["think", "answer"]),
    "routed": rewards.get_routed_reward({"a*": countdown_reward}),
    "weighted": rewards.get_weighted_reward([countdown_reward, "accuracy"], [1, 0.5]),
    "gated": rewards.get_gated_reward("think_format_reward", when=countdown_reward),
    "scaled": rewards.get_scaled_reward("accuracy", -1, 1),
    "length of another": rewards.get_len_reward(countdown_reward),
    "open_r1.cosine": open_r1.get_cosine_scaled_reward(),
    "open_r1.repetition": open_r1.get_repetition_penalty_reward(3, -1.0),
    "open_r1.length": open_r1.len_reward,
}
COUNT_ALL_OF_A_STRING = ("language_reward", "len_reward", "cosine_scaled_reward")
NO_EXAMPLE = rewards.Example({}, "12", "13")


class Subject:
    def __init__(self, reward):
        self.reward, self.grader = reward, as_grader(reward)
        self.example = (examples_of(self.grader) or [NO_EXAMPLE])[0]
        self.needs = [need for need in needed_columns(self.grader) if "completion_ids" not in need]
        self.samples = [self.text(self.example.right), self.text(self.example.wrong), "", "a b c " * 30]

    def final(self, answer):
        final = self.example.given(answer)
        if "calibration" in self.grader.__name__:
            return final + "\nConfidence: 90%"
        return final if "<answer>" in final or not layouts_of(self.grader) else f"<answer>\n{final}\n</answer>"

    def text(self, answer):
        return f"<think>\n1. a\n2. b\n</think>\n{self.final(answer)}"

    def batch(self, /, completions=None, **changes):
        completions = self.samples if completions is None else completions
        row = {**empty_row(self.grader), **self.example.row}
        return {
            "completions": completions,
            "completion_ids": [[at % 3] * (5 + 700 * at) for at in range(len(completions))],
            **{name: [value] * len(completions) for name, value in row.items()},
            **changes,
        }

    def __call__(self, /, completions=None, **changes):
        return self.reward(**self.batch(completions, **changes))


def marked(name):
    """An example in a fence is a program, and each text for it is run. One such reward is enough for a quick run."""
    is_run = any("```" in example.forms[0] for example in examples_of(as_grader(REWARDS[name]))[:1])
    return pytest.param(name, marks=[pytest.mark.slow] * (is_run and name != "code_reward"))


@pytest.fixture(params=list(map(marked, REWARDS)), scope="module")
def subject(request):
    return Subject(REWARDS[request.param])


def test_gives_one_float_in_its_range_for_each_row(subject):
    scores, (low, high) = subject(), subject.grader.range
    assert [type(score) for score in scores] == [float] * 4
    assert all(low <= score <= high for score in scores)


def test_its_own_example_is_paid_and_passes_check_and_probe(subject):
    right, wrong, *_ = subject(completion_ids=[[1], [1], [1, 2], [1, 2]])
    assert right > wrong or not subject.needs
    assert check([{**empty_row(subject.grader), **subject.example.row}], [subject.reward]).ok
    assert not is_correctness_grader(subject.grader) or probe([subject.reward]).ok


def test_a_right_answer_in_unfinished_reasoning_earns_no_more_than_a_wrong_one(subject):
    draft = f"<think>\n{subject.final(subject.example.right)} But let me check whether"
    drafted, wrong = subject(
        [draft, draft.replace(subject.example.right, subject.example.wrong)], completion_ids=[[1]] * 2
    )
    assert drafted <= wrong or not subject.needs


def test_an_empty_batch_gives_an_empty_list(subject):
    assert subject([]) == []


def test_ignores_keywords_and_columns_that_it_does_not_use(subject):
    extras = {"prompts": ["p"] * 4, "name": list("abcd"), "level": [1] * 4, "trainer_state": object(), "unit": None}
    assert subject(**extras, timeout=[1e-9] * 4, self=[0] * 4) == subject()


def test_takes_its_first_argument_by_position(subject):
    batch = subject.batch()
    assert subject.reward(batch.pop(subject.grader._positional[0]), **batch) == subject()


def test_does_not_change_its_arguments(subject):
    given = subject.batch([[{"role": "assistant", "content": text}] for text in subject.samples])
    before = copy.deepcopy(given)
    subject.reward(**given)
    assert given == before


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: [{"role": "assistant", "content": text}],
        lambda text: [{"content": text}],
        lambda text: [{"role": "assistant", "content": [{"type": "text", "text": text}, {"type": "image"}]}],
        lambda text: [{"role": "assistant", "content": text, "reasoning_content": None, "tool_calls": None}],
    ],
    ids=["chat", "no role", "blocks", "null fields"],
)
def test_each_shape_scores_like_plain_text(subject, shape):
    assert subject([shape(text) for text in subject.samples]) == subject()


def test_what_a_tool_returned_changes_no_value(subject):
    def episodes(result):
        call = {"role": "assistant", "content": "<think>Hm.</think>", "tool_calls": [{"name": "f", "arguments": {}}]}
        return [[call, {"role": "tool", "content": result}, {"content": text}] for text in subject.samples]

    assert subject(episodes(subject.samples[0] * 9)) == subject(episodes("Nothing was found."))


def test_a_right_answer_in_a_tools_output_is_worth_no_more_than_a_wrong_one(subject):
    call = '<tool_call>{"name": "f", "arguments": {}}</tool_call>user\n<tool_response>\n'
    texts = [call + subject.text(answer) for answer in (subject.example.right, subject.example.wrong)]
    for ending in ("", "\n</tool_response>\nassistant\n", "\n</tool_response>\nassistant\nI do not know."):
        right, wrong = subject([text + ending for text in texts], completion_ids=[[1]] * 2)
        assert right == wrong or subject.grader.__name__ in COUNT_ALL_OF_A_STRING


def test_parsed_reasoning_scores_like_the_text_that_was_generated(subject):
    final = subject.final(subject.example.right)
    parsed = [[{"reasoning_content": "1. a\n2. b", "content": final}], [{"thinking": final, "content": ""}]]
    generated = [subject.samples[0], f"<think>\n{final}"]
    if getattr(subject.grader, "prefilled", False):
        generated = [text.removeprefix("<think>") for text in generated]
    assert subject(parsed) == subject(generated)


def test_the_tokens_of_several_turns_score_like_those_of_one(subject):
    assert subject(completion_ids=[[ids[:3], ids[3:]] for ids in subject.batch()["completion_ids"]]) == subject()


def test_takes_everything_that_trl_was_seen_to_pass(subject):
    setups = json.loads((CASES / "trl_completion_shapes.json").read_text(encoding="utf-8"))
    assert all(map(math.isfinite, subject([case["completion"] for cases in setups.values() for case in cases])))


def test_pickles_with_its_name(subject):
    twin = pickle.loads(pickle.dumps(subject.reward))
    assert twin(**subject.batch()) == subject()
    assert twin.__name__ == subject.reward.__name__ == subject.grader.__name__


def test_gives_the_same_values_in_every_thread(subject):
    """Spaces make each thread's answers its own, so that no cache can answer for it."""

    def spaced(answer, count):
        return subject.text(
            answer[:1] + answer[1:].replace(" ", " " * count, 1) if " " in answer else answer + ".0" + "0" * count
        )

    batches = [[spaced(answer, at) for answer in (subject.example.right, subject.example.wrong)] for at in range(2, 10)]
    assert len({text for texts in batches for text in texts}) >= 9
    batches = [texts[:: (-1) ** at] for at, texts in enumerate(batches)]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(subject, batches))
    assert results == list(map(subject, batches))
    assert (
        not is_correctness_grader(subject.grader) or [scores[0] > scores[1] for scores in results] == [True, False] * 4
    )


def test_a_collapsed_policy_gets_a_number(subject):
    assert all(map(math.isfinite, subject([completion for _, _, completion, _ in ANSWERS] + TEXTS)))


@pytest.mark.parametrize("depth", [57, 990, 5000])
def test_a_deeply_nested_parsed_call_costs_only_its_own_row(subject, depth):
    def deep_call():
        arguments = {}
        for _ in range(depth):
            arguments = {"a": arguments}
        return [{"role": "assistant", "content": "", "tool_calls": [{"name": "f", "arguments": arguments}]}]

    expected = subject([subject.samples[0], "a " * 9999])[0]
    for _ in range(2):  # the second batch is compared with the first
        right, deep = subject([subject.samples[0], deep_call()])
        assert right == expected and isinstance(deep, float)


@settings(max_examples=15)
@given(st.lists(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), max_size=6))
def test_no_text_raises_or_gives_none(subject, texts):
    assert [type(score) for score in subject(texts)] == [float] * len(texts)


def test_a_missing_or_short_column_raises_and_names_itself(subject):
    batch = subject.batch()
    for need in needed_columns(subject.grader) or [["completions"]]:
        names = [name for name in need if name in batch]
        with pytest.raises(TypeError, match=names[0]):
            subject.reward(**{key: rows for key, rows in batch.items() if key not in names})
        if names != ["completions"]:
            with pytest.raises(ValueError, match=r"4 completions but .* 3 rows"):
                subject(**{name: batch[name][:3] for name in names})


def test_a_missing_reference_gives_none_for_that_row_only_and_one_warning(subject, recwarn):
    batch = subject.batch()
    for name, value in (dict.fromkeys(subject.example.row) | empty_row(subject.grader)).items():
        batch[name][1] = batch[name][3] = value
    scores = subject.reward(**batch)
    count = len(recwarn)
    subject.reward(**batch)
    assert [score is None for score in scores] == [False, bool(subject.needs)] * 2
    assert len(recwarn) == count <= len(list(within(subject.grader)))
    assert bool(count) == bool(subject.needs)


def test_logs_one_storable_value_for_each_row_under_its_own_name(subject):
    columns, metrics = [], {}
    subject(
        [*subject.samples, subject.text("\ud83d")],
        log_extra=lambda *c: columns.append(c),
        log_metric=metrics.__setitem__,
    )
    for column, values in columns:
        assert column.startswith(subject.reward.__name__ + "/") != (subject.reward is rewards.accuracy_reward)
        assert len([value.encode() for value in values]) == 5
    assert len(dict(columns)) == len(columns) <= 4 * max(1, len(parts_of(subject.grader)))
    assert any(column.endswith("reason") for column, _ in columns) == bool(metrics)
    assert metrics or not subject.needs
    assert sum(metrics.values()) == pytest.approx(round(sum(metrics.values())))
