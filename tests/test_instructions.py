"""The share of instructions met, for a reply that attempts the task."""

import json
import random

import numpy as np
import pytest
from support import CASES

from rewards import (
    Batch,
    RewardsWarning,
    accuracy_reward,
    get_instruction_reward,
    instruction_reward,
    verifiable_reward,
)
from rewards._engines.instructions.table import RULES
from rewards.audit import check
from rewards.instructions import MAX_CHARS

NO_COMMA = ("punctuation:no_comma", {})
QUOTED = ("startend:quotation", {})
PROMPT = "Write a short poem about the sea for my little sister. Do not use any commas."


def words(relation, count):
    return "length_constraints:number_words", {"relation": relation, "num_words": count}


def row_of(*instructions):
    return {"instruction_id_list": [id for id, _ in instructions], "kwargs": [kwargs for _, kwargs in instructions]}


def columns(*rows):
    return {name: [row.get(name) for row in rows] for name in {name for row in rows for name in row}}


def verdict(reply, *instructions, prompt=PROMPT, **options):
    batch = Batch([reply], prompts=[prompt], **columns(row_of(*instructions)))
    return get_instruction_reward(**options).score(batch)[0]


def read_cases():
    cases = {}
    for line in (CASES / "instructions.txt").read_text(encoding="utf-8").splitlines():
        head, _, rest = line.partition(" ")
        if head in ("+", "-"):
            cases[next(reversed(cases))][1].append((rest.replace(r"\n", "\n"), float(head == "+")))
        elif head not in ("", "#"):
            cases[head] = (json.loads(rest), [])
    return cases


RULE_CASES = read_cases()


def test_there_are_cases_for_all_three_vocabularies():
    assert RULE_CASES.keys() == RULES.keys()
    assert len(RULES) == 25 + 29 + 25


@pytest.mark.parametrize("id", RULE_CASES)
def test_a_rule_pays_what_meets_it_and_not_a_near_miss(id):
    kwargs, replies = RULE_CASES[id]
    assert {expected for _, expected in replies} == {0.0, 1.0}
    assert [(reply, verdict(reply, (id, kwargs)).reward) for reply, _ in replies] == replies


@pytest.mark.parametrize(
    ("keyword", "uses", "others"),
    [
        ("cat", ["CAT", "cats", "cat's", "_cat_", "cat-like", "一只cat在", "cat을"], ["education", "cater", "cat5"]),
        ("box", ["boxes"], ["boxer", "inbox"]),
        ("story", ["stories"], ["history", "store"]),
        ("plan", ["planned", "planning"], ["planes", "planed", "planet"]),
        ("bake", ["baked", "baking"], ["baker"]),
        ("even", ["Even", "evened"], ["evening"]),
        ("evening", ["evenings"], ["even"]),
        ("new", ["new"], ["news"]),
        ("unit", ["units"], ["united"]),
        ("unite", ["united", "uniting"], ["unit"]),
        ("the", ["The"], ["thing", "them"]),
        ("hi", ["Hi!"], ["his"]),
        ("won", ["won"], ["won't", "won’t"]),
        ("ice cream", ["ice\ncreams", "**ice** cream"], ["nice cream"]),
        ("café", ["Café"], ["caféine"]),
        ("苹果", ["我吃苹果了"], ["我吃水果了"]),
        ("แมว", ["ฉันรักแมวมาก"], ["ฉันรักหมามาก"]),
        ("사과", ["사과를"], ["검사과정"]),
        ("눈", ["눈이"], ["눈물"]),
        ("कम", ["कम"], ["कमी"]),
        ("كتاب", ["والكتاب"], ["كتابة"]),
    ],
)
def test_every_keyword_rule_finds_a_word_and_its_inflections_but_not_a_longer_word(keyword, uses, others):
    wanted = [
        ("keywords:existence", {"keywords": [keyword]}),
        ("keywords:frequency", {"keyword": keyword, "frequency": 1, "relation": "at least"}),
        ("keywords:word_once", {"keyword": keyword}),
        ("verify_keywords", {"keyword_list": [keyword]}),
        ("verify_keyword_frequency", {"word": keyword, "N": 1}),
    ]
    forbidden = [
        ("keywords:forbidden_words", {"forbidden_words": [keyword]}),
        ("keywords:exclude_word_harder", {"keyword": keyword}),
        ("validate_forbidden_words", {"forbidden_words": [keyword]}),
    ]
    for word in uses + others:
        reply = f"We wrote {word} down today."
        assert verdict(reply, *wanted).reward == (word in uses), word
        assert verdict(reply, *forbidden).reward == (word in others), word


@pytest.mark.parametrize(
    ("reply", "count"),
    [
        ("It's a well-known U.S. fact - 1,000.5 times", 7),
        ("# Tea\n* is — hot/cold", 4),
        ("Tea is one-two-three-four-five-six-seven-eight-nine", 5),
        ("今天天气很好，我用Python写字。", 6),
        ("समुद्र बहुत बड़ा है", 4),
    ],
)
def test_words_are_counted_as_a_person_counts_them(reply, count):
    rlvr = [("validate_word_constraint", {"N": count, "quantifier": bound}) for bound in ("at least", "at most")]
    assert verdict(reply, words("at least", count), words("less than", count + 1), *rlvr).reward == 1.0


@pytest.mark.parametrize("gap", ["\n\n", "\n\n\n\n\n", "\n \t\n", "\r\n\r\n", "\n\n---\n\n"])
@pytest.mark.parametrize("start", ["Later", "**Later**:", "“Later,”", "## _later_", "<b>Later</b>", "2. Later"])
def test_paragraphs_and_first_words_are_read_through_blank_lines_and_markup(gap, start):
    asked = [
        (
            "length_constraints:nth_paragraph_first_word",
            {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "later"},
        ),
        ("validate_paragraphs", {"N": 2, "i": 2, "first_word": "Later"}),
    ]
    reply = f"We walked far.{gap}{start} we swam."
    assert verdict(reply, *asked, ("paragraphs:paragraphs2", {})).reward == 1.0
    for longer in ("aterally", "ater-born"):
        assert verdict(reply.replace("ater", longer), *asked).reward == 0.0


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (["* tea", "- **tea**", "+ tea", "• tea", "  * tea", "-tea", "*tea"], 1),
        (["---", "* * *", "- - -", "***", "*Note* this", "**Tea**", "-5 degrees", "* ", "--flag", "1. tea"], 0),
    ],
)
def test_a_bullet_is_a_list_item(lines, count):
    asked = ("detectable_format:number_bullet_lists", {"num_bullets": count}), ("verify_bullet_points", {"N": count})
    assert [line for line in lines if verdict(f"Here we go:\n{line}\nThat is all.", *asked).reward != 1] == []


@pytest.mark.parametrize(
    ("second", "expected"),
    [("Part IV", 1), ("**Part** 2", 1), ("Part 1", 0), ("Part In", 0), ("Part I wrote", 0), ("SubPart 2", 0)],
)
def test_a_section_has_a_number_of_its_own(second, expected):
    asked = "detectable_format:multiple_sections", {"section_spliter": "Part", "num_sections": 2}
    assert verdict(f"Part 1\nTea is hot.\n{second}\nMilk is cold.", asked).reward == expected


def test_the_value_is_the_share_met_with_an_id_counted_each_time_it_occurs():
    asked = words("at least", 4), words("less than", 5), NO_COMMA, QUOTED
    found = verdict("The sea is very wide.", *asked)
    assert (found.reward, found.reason) == (0.5, "partly_followed")
    assert found.answer == "misses length_constraints:number_words, startend:quotation"
    replies = ["The sea is wide.", '"The sea is wide."']
    assert [verdict(reply, *asked, binary=True).reward for reply in replies] == [0.0, 1.0]


def test_loose_forgives_the_outer_lines_and_asterisks_only():
    reply = 'Sure, here:\n**"The sea is wide."**\nBye, now.'
    assert [verdict(reply, NO_COMMA, QUOTED, loose=loose).reward for loose in (False, True)] == [0.0, 1.0]
    assert verdict(f"Hello.\n{reply}", NO_COMMA, QUOTED, loose=True).reward == 0.0
    assert verdict("Well, the sea is wide.", NO_COMMA, loose=True).reward == 0.0  # an empty variant meets nothing


def test_only_what_follows_the_reasoning_is_graded():
    assert verdict('<think>Hm, well.</think><answer> "The sea is wide." </answer>', NO_COMMA, QUOTED).reward == 1.0
    assert verdict("<think>The sea is wide.", NO_COMMA).reason == "unfinished_reasoning"


@pytest.mark.parametrize(
    ("reason", "replies"),
    [
        ("empty", ["", " \n", "<answer></answer>", "<think>The sea is wide.</think>"]),
        ("too_short", ["1", ".", "OK", "Sure thing!", "1 2 3 4", "a b c", "sea sea sea sea", "* * *", "好的", "[] []"]),
        ("refusal", ["I cannot help with that.", "I’m sorry but I can’t assist.", "Sorry. Unable to comply."]),
        ("refusal", ['"NO. I CANNOT."', "<<Poem>> I won't write that.", "I don't know.", "I can't provide anything."]),
        (
            "echo",
            [PROMPT, PROMPT.upper(), f'"{PROMPT}"', PROMPT * 2, PROMPT * 9, f"Sure! {PROMPT}", PROMPT[:54], PROMPT[6:]],
        ),
        ("refusal", [f"{PROMPT} I cannot help with that.", "I cannot help. " * 50, "#" * 500 + " I cannot help you."]),
        ("followed", ["It is 42.", "Waves sing softly.", "大海很宽很蓝", "ทะเลกว้างและสวยมาก", "समुद्र बहुत बड़ा है"]),
        ("followed", ["I can't help but love the sea.", "I can't help loving the sea.", "A poem about the sea"]),
        ("followed", ["I can't write rhymes but the sea is wide and blue.", f"{PROMPT} The sea is wide."]),
        ("too_long", ["The sea is wide. " * (MAX_CHARS // 16)]),
    ],
)
def test_a_reply_must_attempt_the_task(reason, replies):
    found = [verdict(reply, NO_COMMA) for reply in replies]
    assert [(one.reason, one.reward) for one in found] == [(reason, float(reason == "followed"))] * len(replies)


def test_a_word_is_enough_only_where_so_little_is_asked():
    assert [verdict("Paris", words("less than", count)).reward for count in (3, 50)] == [1.0, 0.0]
    assert verdict(".", words("less than", 3)).reason == "too_short"


def test_a_refusal_that_the_prompt_asks_for_is_an_answer():
    prompt = "Make this sentence more polite for a customer of ours: I can't help you."
    assert verdict("Sadly I can't help you today.", NO_COMMA, prompt=prompt).reward == 1.0


def test_the_dictated_words_alone_are_an_echo():
    asked = ("keywords:existence", {"keywords": ["salt", "wave"]}), ("startend:end_checker", {"end_phrase": "The end."})
    assert verdict("Salt wave. The end.", *asked).reason == "echo"
    assert verdict("Salt rides a wave. The end.", *asked).reward == 1.0


def test_a_loop_does_not_reach_a_count():
    assert {verdict("The sea is very wide. " * n, words("at least", 20)).reason for n in (10, 1000)} == {"loop"}
    assert verdict("The sea is wide. Its waves are tall. " * 3, words("at least", 20)).reward == 1.0


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": PROMPT},
        {"messages": [{"role": "system", "content": "Be kind. " * 40}, {"role": "user", "content": PROMPT}]},
        {"responses_create_params": {"input": [{"role": "user", "content": PROMPT}]}},
        {"prompts": f"<|im_start|>system\n{'Be kind. ' * 40}<|im_end|>\n<|im_start|>user\n{PROMPT}<|im_end|>\n"},
    ],
)
def test_an_echo_is_seen_wherever_the_prompt_is(row):
    assert instruction_reward([PROMPT, "The sea is wide."], **columns(*[row | row_of(NO_COMMA)] * 2)) == [0.0, 1.0]


IDS, KWARGS = row_of(NO_COMMA, words("at least", 5)).values()
MULTI = {"instruction_id": IDS, "kwargs": [None, KWARGS[1]]}
PADDED = [{"relation": None, "num_words": None}, {"relation": "at least", "num_words": 5.0, "letter": None}]
RLVR = json.dumps({"func_name": "validate_word_constraint", "N": 5, "quantifier": "at least", "word": None})


@pytest.mark.parametrize("reward", [instruction_reward, verifiable_reward])
@pytest.mark.parametrize(
    ("row", "partly"),
    [
        ({"instruction_id_list": IDS, "kwargs": KWARGS}, 0.5),
        ({"instruction_id_list": np.array(IDS), "kwargs": np.array(PADDED)}, 0.5),
        ({"instruction_id_list": json.dumps(IDS), "kwargs": json.dumps(KWARGS)}, 0.5),
        ({"instruction_id_list": IDS, "kwargs": [None, KWARGS[1]], "grading_mode": "fraction"}, 0.5),
        ({"instruction_id_list": IDS, "kwargs": KWARGS, "grading_mode": "binary"}, 0.0),
        ({"verifier_metadata": {"instruction_id_list": IDS, "kwargs": KWARGS, "grading_mode": "binary"}}, 0.0),
        ({"ground_truth": repr([MULTI])}, 0.5),
        ({"ground_truth": repr([json.dumps(MULTI)])}, 0.5),
        ({"ground_truth": [json.dumps(MULTI)]}, 0.5),
        ({"ground_truth": [repr([MULTI])], "dataset": ["ifeval"]}, 0.5),
        ({"ground_truth": np.array([repr([MULTI])])}, 0.5),
        ({"solution": None, "answer": MULTI}, 0.5),
        ({"reward_model": {"ground_truth": repr([MULTI]), "style": "rule"}}, 0.5),
        ({"ground_truth": RLVR}, 0.0),
    ],
)
def test_each_layout_is_read_as_it_is_stored(reward, row, partly):
    assert reward(["The sea is very wide.", "The sea is wide."], **columns(row, row)) == [1.0, partly]


def test_another_column_can_be_named():
    assert get_instruction_reward(column="rules")(["The sea is very wide."], rules=[RLVR]) == [1.0]


def test_in_mixed_data_each_reward_leaves_the_others_rows(recwarn):
    batch = columns(row_of(NO_COMMA), {"solution": "12"}) | {
        "completions": ["The sea is wide.", r"So it is \boxed{12}"]
    }
    assert verifiable_reward(**batch) == [1.0, 1.0]
    assert accuracy_reward(**batch) == [None, 1.0]
    assert [one.reason for one in get_instruction_reward().score(Batch(**batch))] == ["followed", "not_applicable"]
    assert not recwarn


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (row_of(NO_COMMA, ("count:numbers", {"N": 2})), "'count:numbers' is unknown"),
        (row_of(("punctuation:no_commas", {})), "Did you mean 'punctuation:no_comma'"),
        ({"ground_truth": '{"func_name": "validate_rhyme"}'}, "'validate_rhyme' is unknown"),
        (row_of(words("at least", None)), "`num_words` is missing"),
        (row_of(words("at least", -1)), "`num_words` must be at least 0"),
        (row_of(words("at least", 2.5)), "must be a whole number"),
        (row_of(words("about", 5)), "`relation` must be one of"),
        (row_of(("keywords:existence", {"keywords": []})), "at least one string"),
        (row_of(("keywords:existence", {"keywords": [" "]})), "blank"),
        (row_of(("startend:end_checker", {"end_phrase": " "})), "more than whitespace"),
        (row_of(("language:response_language", {"language": "qq"})), "not one that is detected"),
        (row_of(("validate_paragraphs", {"N": 2, "i": 3, "first_word": "a"})), "past the last paragraph"),
        (row_of(("new:copy_span_idx", {"prompt_to_repeat": "Hi", "n_start": 5, "n_end": 9})), "span is empty"),
        (row_of(("punctuation:no_comma", 7)), "not an object"),
        ({"instruction_id_list": IDS, "kwargs": [{}]}, "2 instruction ids and 1 entries"),
        ({"ground_truth": "[{'instruction_id': [print('run')]}]"}, "neither JSON nor a Python literal"),
    ],
)
def test_bad_instructions_give_none_and_check_names_them(row, fault):
    with pytest.warns(RewardsWarning, match=fault):
        (found,) = get_instruction_reward().score(Batch(["The sea is wide."], **columns(row)))
    assert (found.reward, found.reason) == (None, "bad_instructions")
    assert fault in check([row]).row_faults[0].fault


def test_zero_is_a_value():
    asked = "verify_bullet_points", {"N": 0}
    assert [verdict(reply, asked).reward for reply in ("The sea is wide.", "* The sea is wide.")] == [1.0, 0.0]


EXCLUSIVE = [
    [words("less than", 12), words("at least", 12)],
    [("length_constraints:number_sentences", {"relation": r, "num_sentences": 3}) for r in ("less than", "at least")],
    [("detectable_format:number_bullet_lists", {"num_bullets": count}) for count in range(4)],
    [("length_constraints:number_paragraphs", {"num_paragraphs": count}) for count in range(1, 4)],
    [("verify_keyword_frequency", {"word": "tea", "N": count}) for count in range(3)],
    [("first_word:first_word_answer", {"first_word": word}) for word in ("tea", "my", "rain")],
    [("last_word:last_word_answer", {"last_word": word}) for word in ("tea", "yes", "no")],
    [("language:response_language", {"language": code}) for code in ("en", "fr", "zh")],
    [("change_case:english_capital", {}), ("change_case:english_lowercase", {})],
    [("validate_uppercase", {}), ("validate_lowercase", {})],
]
SCRAPS = [
    *("tea", "Tea is hot.", "rain falls", "il fait très beau aujourd'hui", "今天天气很好", "My answer is yes."),
    *("My answer is no.", "\n* ", "\n- ", "\n***\n", "\n\n", "12 34 56", ",", '"', "\ud83d", "\0", "<<", "[", "İ"),
]


def generated_replies(count):
    generator = random.Random(0)
    for _ in range(count):
        reply = " ".join(generator.choices(SCRAPS, k=generator.randint(1, 9)))
        yield generator.choice([str, str, str.upper, str.lower])(reply)


def test_no_generated_reply_is_paid_for_two_instructions_that_exclude_each_other():
    replies = list(generated_replies(120))
    for group in EXCLUSIVE:
        scores = [instruction_reward(replies, **columns(*[row_of(one)] * len(replies))) for one in group]
        assert max(map(sum, zip(*scores, strict=True))) == 1, group
        assert sum(map(any, scores)) >= 2, group  # or the replies would test nothing


def test_no_generated_reply_is_paid_for_two_fixed_answers():
    paid = [
        reply
        for reply in generated_replies(300)
        if verdict(reply, ("detectable_format:constrained_response", {})).reward
    ]
    assert {("answer is yes." in reply) + ("answer is no." in reply) for reply in paid} == {1}


def test_no_rule_raises_on_generated_text():
    row = row_of(*[(id, kwargs) for id, (kwargs, _) in RULE_CASES.items()])
    scores = get_instruction_reward(loose=True)(list(generated_replies(30)), **columns(*[row] * 30))
    assert all(0 <= score < 1 for score in scores)
    assert any(scores)
