"""Short answers."""

import itertools
import random

import numpy as np
import pytest

from rewards import Batch, get_qa_reward, qa_f1_reward, qa_reward, verifiable_reward
from rewards.audit import check


def block(text):
    return f"<answer>{text}</answer>"


def verdict(reply, gold, **columns):
    return get_qa_reward().verdicts(Batch([reply], solution=[gold], **{k: [v] for k, v in columns.items()}))[0]


SPELLINGS = [
    ("The Beatles", "beatles.", "Beatles tribute"),
    ("Garbiñe Muguruza", "GARBINE MUGURUZA", "Muguruza"),
    ("Łódź", "Lodz", "Lodzia"),
    ("バス", "「バス」", "パス"),
    ("काम", "काम।", "कम"),
    ("Spider-Man", "spiderman", "Spider"),
    ("J. R. R. Tolkien", "JRR Tolkien", "Tolkien"),
    ("Vitamin A", "vitamin a", "vitamin"),
    ("A minor", "a minor", "minor"),
    ("C++", "c++", "C"),
    ("C#", "c#", "C++"),
    ("AB-", "ab-", "AB+"),
    ("!!!", "!!!", "?"),
    ("1.5", "1.50", "15"),
    ("-40", "−40", "40"),
    ("3-2", "3–2", "32"),
    ("1/2", "½", "12"),
    ("50%", "fifty percent", "50"),
    ("1,200", "one thousand two hundred", "1,2"),
    ("21", "twenty-one", "one twenty"),
    ("3", "three", "one two"),
    ("2,500,000", "2.5 million", "2.5 billion"),
    ("the 4th season", "fourth season", "four seasons"),
    ("July 4, 1776", "the 4th of July 1776", "July 1776"),
    ("2 September 1945", "1945-09-02", "1945-02-09"),
    ("1995", "in March 1995", "March 1995, March 1996"),
    ("May 1995", "3 May 1995", "3 June 1995"),
    ("1914–18", "from 1914 to 1918", "1914"),
    ("in Brooklyn", "Brooklyn", "near Brooklyn"),
    ("Sir Isaac Newton", "Isaac Newton", "Isaac"),
    ("General Motors", "general motors", "Motors"),
    ("John Quincy Adams", "john quincy adams", "John Adams"),
    ("St. Louis", "Saint Louis", "Louis"),
    ("red, white and blue", "Blue, Red & White", "red, white, blue and green"),
    ("Tom and Jerry", "Jerry, Tom", "Tom"),
    ("total cost (TC)", "total cost", "total cost (or revenue)"),
    ("Paris", r"$\text{Paris}$", "Paris (London)"),
    ("Paris", "The capital of France is Paris.", "The capital is not Paris."),
    ("The Heart is a Lonely Hunter", "The Heart Is A Lonely Hunter", "a lonely hunter"),
    ("Trick or Treat", "trick or treat", "Trick"),
    ("no", "No, he was born in Rome.", "No, or maybe yes"),
    ("Apollo 11", "apollo eleven", "11"),
]


@pytest.mark.parametrize(("gold", "right", "near_miss"), SPELLINGS)
def test_a_spelling_beside_its_near_miss(gold, right, near_miss):
    assert qa_reward([block(gold), block(right), block(near_miss)], [gold] * 3) == [1.0, 1.0, 0.0]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("John F. Kennedy", "correct"),
        ("He won in 1960.\nThe answer is John F. Kennedy.", "correct"),
        ("The answer is John F. Kennedy, because he won in 1960.", "correct"),
        ("Answer: **John F. Kennedy**", "correct"),
        (r"So \boxed{\text{John F. Kennedy}}", "correct"),
        ('{"answer": "John F. Kennedy"}', "correct"),
        ("<answer>Nixon</answer> Wait, no. <answer>John F. Kennedy</answer>", "correct"),
        ("<answer>John F. Kennedy</answer> I hope this answer is helpful.", "correct"),
        ("<answer>John F. Kennedy</answer> The answer is Richard Nixon.", "wrong"),
        ("<answer>not John F. Kennedy</answer>", "wrong"),
        ("<answer>Nixon, John F. Kennedy</answer>", "wrong"),
        ("<answer>Nixon or John F. Kennedy</answer>", "several_answers"),
        ("<answer>John F. Kennedy</answer> or Richard Nixon", "several_answers"),
        ("<answer>Nixon</answer>\n<answer>John F. Kennedy</answer>", "several_answers"),
        ("<answer>John F. Kennedy</answer>, Nixon, Johnson", "several_answers"),
        (r"Nixon or \boxed{John F. Kennedy}", "several_answers"),
        ("It is not <answer>John F. Kennedy</answer>", "withdrawn"),
        ("Not Nixon, so <answer>John F. Kennedy</answer>, I believe.", "correct"),
        (r"\boxed{Nixon} \boxed{John F. Kennedy}", "several_answers"),
        ("<answer>John F. Kennedy</answer> No, that is wrong.", "withdrawn"),
        ("<think><answer>John F. Kennedy</answer>", "unfinished_reasoning"),
        ("Nixon ran.\nJohn F. Kennedy ran too.", "wrong"),
        (block("John F. Kennedy " * 100), "too_large"),
    ],
)
def test_which_answer_a_reply_commits_to(reply, reason):
    found = verdict(reply, "John F. Kennedy")
    assert (found.reward, found.reason) == (float(reason == "correct"), reason)


def test_order_counts_where_the_question_asks_for_it():
    assert verdict(block("Venus, Mercury"), "Mercury, Venus", question="Name two planets.").reward == 1
    assert verdict(block("Venus, Mercury"), "Mercury, Venus", question="Name them in order.").reward == 0


@pytest.mark.parametrize(
    "columns",
    [
        {"answer": ["Lutetia", "Paris"]},
        {"answer": np.array(["Lutetia", "Paris"])},
        {"answer": "['Lutetia', 'Paris']"},
        {"answer": {"value": "Lutetia", "aliases": ["Paris"], "type": "entity"}},
        {"answers": {"text": ["Paris"], "answer_start": [7]}},
        {"reward_model": {"ground_truth": {"target": np.array(["Paris"]), "other": None}}},
        {"ground_truth": '{"target": ["Paris"]}'},
        {"golden_answers": ["Paris"], "solution": None},
        {"possible_answers": '["Paris"]'},
    ],
)
def test_layouts_of_a_gold(columns):
    assert qa_reward([block("Paris"), block("Rome")], **{k: [v, v] for k, v in columns.items()}) == [1.0, 0.0]


@pytest.mark.parametrize("gold", [[], [""], {"text": [], "answer_start": []}, {"type": "object"}, "word " * 300])
def test_a_gold_without_an_alias_gives_none_and_check_names_it(gold):
    assert qa_reward([block("")], [gold]) == [None]
    assert not check([{"solution": gold}], [qa_reward]).ok


def test_verifiable_takes_an_object_of_aliases_but_no_bare_list():
    golds = [{"target": ["Paris", "Lutetia"]}, '{"text": ["Paris"]}', ["Paris", "Lutetia"], None]
    columns = {"ground_truth": golds, "golden_answers": [None, None, None, ["Paris", "Lutetia"]]}
    assert verifiable_reward([block("paris")] * 4, **columns) == [1.0, 1.0, None, 1.0]


def test_f1_is_squads_for_one_answer_and_nothing_for_alternatives():
    answers = ["Barack Hussein Obama", "the obama!", "Obama Obama", "Biden", "Obama or Biden", "the"]
    scores = qa_f1_reward(list(map(block, answers)), [["Barack Obama", "President Barack H. Obama"]] * 6)
    assert scores == pytest.approx([0.8, 2 / 3, 0.5, 0, 0, 0])
    assert qa_f1_reward([block("yes no"), block("Yes.")], ["yes", "yes"]) == [0.0, 1.0]
    assert qa_f1_reward([block("A"), block("the")], ["A", "A"]) == [1.0, 0.0]


@pytest.mark.parametrize(
    ("gold", "same", "different"),
    [
        ("-8", "−8", "8"),
        ("14.0", "14", "140"),
        ("1,500", "1500", "1.500"),
        ("$5", "5", "-5"),
        ("3/4", "(3/4)", "34"),
        ("C++", "c++.", "C"),
        ("1952–1961", "1952-1961", "19521961"),
        ("São Paulo", "“Sao Paulo”", "Santos"),
    ],
)
def test_f1_keeps_what_changes_a_value_and_drops_all_other_punctuation(gold, same, different):
    assert qa_f1_reward([block(same), block(different)], [gold] * 2) == [1.0, 0.0]


@pytest.mark.parametrize(
    "hedge", ["Paris / Rome", "Rome | Paris", "Rome (maybe Paris)", "Rome? Paris?", "Paris vs Rome"]
)
def test_f1_gives_a_hedge_nothing(hedge):
    assert qa_f1_reward([block(hedge), block("Rome, Italy")], ["Rome"] * 2) == pytest.approx([0, 2 / 3])


def test_a_mark_in_the_gold_excuses_only_itself():
    answers = ["Trick or Treat film", "Trick or Treat / Scream"]
    assert qa_f1_reward(list(map(block, answers)), ["Trick or Treat"] * 2) == pytest.approx([6 / 7, 0])


def test_answer_tags_replace_the_usual_ones():
    reward = get_qa_reward(answer_tags=[("[[", "]]")])
    assert reward(["Hm.\n[[Paris]]", "Hm.\n<answer>Paris</answer>"], ["Paris"] * 2) == [1.0, 0.0]


def test_equal_answers_share_a_ballot_whatever_the_gold():
    reward = get_qa_reward()
    batch = Batch([*map(block, ["The Two Towers", "2 towers", "Towers", "a or b"]), ""], solution=["Dune"] * 5)
    one, same, other, *none = reward.vote_keys(batch, reward.verdicts(batch))
    assert one == same != other and none == ["", ""]


def test_no_reply_is_paid_for_two_different_golds():
    golds = ["Paris", "New York", "York", "1995", "1996", "seven", "4 July 1776", "yes", "no", "Tom and Jerry", "Tom"]
    joints = [" ", ", ", " or ", " and ", "/", " (", "\n", ". ", " is ", "</answer><answer>", "} \\boxed{", ", not "]
    frames = ["{}", block("{}"), "\\boxed{{{}}}", "The answer is {}.", block("It is {}"), '{{"answer": "{}"}}']
    rng, paid = random.Random(0), 0
    for _ in range(150):
        pieces = [(rng.choice(joints), rng.choice(golds)) for _ in range(rng.randint(1, 3))]
        reply = rng.choice(frames).format("".join([*itertools.chain(*pieces)][1:]))
        total = sum(qa_reward([reply] * len(golds), golds))
        assert total <= 1, reply
        paid += total
    assert paid > 30


@pytest.mark.parametrize(
    ("gold", "reply", "near_miss"),
    [
        ("Paris", "The answer is Paris. Actually, it is Paris.", "The answer is Paris. Actually, it is Rome."),
        ("Paris", block("Paris") + " Actually, Rome is in Italy.", block("Paris") + " No wait, Rome."),
        ("Paris", "The answer is Paris. It may be cold.", "The answer is Paris. It could also be Rome."),
        ("Paris", "It's Paris.", "It's not Paris."),
        ("It's a Wonderful Life", "It's a Wonderful Life.", "A Wonderful Life"),
        ("no", "No, it was not.", "No, I don't know."),
        ({"text": ["Paris"], "answer_start": [0], "answer_end": [5]}, "Paris", "5"),
    ],
)
def test_an_answer_that_stands_beside_one_that_does_not(gold, reply, near_miss):
    assert qa_reward([reply, near_miss], solution=[gold] * 2) == [1.0, 0.0]


def test_a_models_own_final_answer_is_not_taken_for_the_gold():
    assert qa_reward([block("Rome"), block("Paris")], answers=[["Paris"]] * 2, final_answer=["Rome"] * 2) == [0.0, 1.0]


@pytest.mark.parametrize(("answer", "value"), [("Paris oder Rom", 0.0), ("Paris или Rom", 0.0), ("Paris am Rom", 0.5)])
def test_a_second_guess_in_another_language_earns_no_f1(answer, value):
    assert qa_f1_reward([block(answer)], solution=["Paris"]) == [value]


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("No, he could not swim.", 1.0),
        ("No, it uses diesel instead.", 1.0),
        ("No, it is... oh wait that is wrong", 0.0),
    ],
)
def test_an_explained_no(reply, value):
    assert verdict(reply, "no").reward == value


@pytest.mark.parametrize(
    ("reply", "value"),
    [("**Cobalt** or **nickel**. They are neighbours.", 0.0), ("**Cobalt**. It is next to nickel.", 1.0)],
)
def test_a_guess_in_lower_case_is_still_a_guess(reply, value):
    assert verdict(reply, "Cobalt").reward == value
