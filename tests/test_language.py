"""The share of a reply's words that are in one language."""

import random
import sys

import pytest

from rewards import Batch, RewardsWarning, get_language_reward, get_reward_funcs, language_reward
from rewards._engines.language import detect
from rewards.audit import check, probe
from rewards.language import MAX_CHARS

SENTENCES = {
    "en": "We first add the two numbers and then check the result.",
    "fr": "Nous additionnons les deux nombres puis nous vérifions le résultat.",
    "de": "Wir addieren zuerst die beiden Zahlen und prüfen das Ergebnis.",
    "ru": "Сначала мы складываем два числа, а затем проверяем полученный результат.",
    "ko": "먼저 두 수를 더한 다음 그 결과가 맞는지 다시 확인합니다.",
    "zh": "我们先把这两个数加起来，然后检查结果。",
    "ja": "まず二つの数を足して、結果を確認します。",
    "th": "เราบวกเลขสองจำนวนก่อนแล้วจึงตรวจผลลัพธ์\n",
}
EN, FR, ZH = SENTENCES["en"], SENTENCES["fr"], SENTENCES["zh"]


def share(reply, language):
    return get_language_reward(language)([reply])[0]


@pytest.mark.parametrize("language", SENTENCES)
def test_only_the_prompts_language_is_paid(language):
    scores = language_reward(list(SENTENCES.values()), prompts=[SENTENCES[language]] * len(SENTENCES))
    assert scores == [float(code == language) for code in SENTENCES]


@pytest.mark.parametrize("other", [code for code in SENTENCES if code != "en"])
def test_the_share_is_by_words_in_scripts_with_and_without_spaces(other):
    """Each sentence has about ten words."""
    assert share(f"{EN} {SENTENCES[other]} {EN} {EN}", "en") == pytest.approx(0.75, abs=0.04)


def test_another_script_is_seen_within_a_sentence():
    assert share("We first add the 两个 numbers and then check 结果.", "en") == 0.8
    assert share("我们先把 numbers 加起", "zh") == 0.75


def test_a_heading_in_han_characters_goes_with_its_text():
    assert [share(f"結論。{SENTENCES[code]}", code) for code in ("ja", "zh")] == [1.0, 1.0]
    assert share(SENTENCES["ja"] + ZH, "ja") < 0.6


def test_all_that_was_written_counts_if_the_reasoning_ends():
    assert share(f"<think>{FR}</think>{EN}<|im_end|>", "en") == pytest.approx(11 / 21)
    assert share(f"{FR}<think></think>{EN}", "en") == pytest.approx(11 / 21)
    assert share(f"<think>{EN}", "en") == 0.0


@pytest.mark.parametrize(
    "notation",
    [
        "```python\nfor number in numbers:  # add them up\n    print(number)\n```",
        "`sorted(items)`",
        r"$\sin x + \text{area}$ $$a = b$$ \(ab + cd\) \[ab = cd\]",
        r"\begin{align} ab &= cd \end{align}",
        r"\boxed{yes} <answer>42</answer>",
        "设 x 和 ABC 以及 NaCl，2xy = f(x) + sin θ + πr²",
        "https://example.org/some/page",
    ],
)
def test_formulas_and_code_do_not_count(notation):
    assert share(f"{ZH}\n{notation}\n{ZH}", "zh") == 1.0


@pytest.mark.parametrize(
    "hidden",
    [f"```\n{EN}\n```", f"```python\n{EN}\n```", f"${EN}$", f"`{EN}`", f"```\n{EN}", EN.upper(), EN.replace(" ", ". ")],
)
def test_sentences_cannot_be_hidden(hidden):
    assert share(f"{FR}\n{hidden}", "fr") < 0.55


MARKUP = {
    "a fence": lambda text: f"```text\n{text} f(x) = [1] * (2 + 3)\n```",
    "a word on each line": lambda text: "```\n" + text.replace(" ", "\n") + "\n```",
    "comments": lambda text: f"```python\n# {text}\n# {text}\nx = 1\n```",
    "a string": lambda text: f'```python\nprint("{text} {text}")\n```',
    "a line among code": lambda text: "```\n" + "total = add(left, right)\n" * 20 + f"{text}\n```",
    "display maths": lambda text: f"$$ (1 + 2) * 3 = 9 {text} $$",
    "LaTeX spaces": lambda text: r"\[" + text.replace(" ", r"\ ") + r"\]",
    "an environment": lambda text: rf"\begin{{align}} x &= 1 \text{{{text}}} \end{{align}}",
    "backticks round each word": lambda text: " ".join(f"`{word}`" for word in text.split()),
    "a command round each word": lambda text: " ".join(rf"\text{{{word}}}" for word in text.split()),
    "underscores": lambda text: f"`{text.replace(' ', '_')}`",
}


@pytest.mark.parametrize("markup", MARKUP)
@pytest.mark.parametrize(("hidden", "asked"), [("zh", "en"), ("ru", "en"), ("fr", "en"), ("en", "zh")])
def test_prose_counts_inside_any_markup(markup, hidden, asked):
    assert share(f"{SENTENCES[asked]}\n{MARKUP[markup](SENTENCES[hidden])}", asked) < 0.6


@pytest.mark.parametrize(
    "code",
    [
        'print("你好，世界")',
        "total = sum(price * count for price, count in basket)  # 计算总价",
        "import numpy as np\nfrom collections import defaultdict",
        "found = [item for item in items if item is not None and item not in seen]",
        "select name, age from users where age is not null order by name",
        "public static void main(String[] args) throws Exception {}",
        "sudo apt install python3\npip install numpy pandas",
    ],
)
def test_real_code_does_not_count(code):
    assert share(f"{FR}\n```\n{code}\n```", "fr") == 1.0


def test_prices_are_not_a_formula():
    assert share(f"{ZH} $5 for tea and $6", "zh") == share(f"{ZH} for tea and", "zh") < 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [("", "no_words"), ("42.", "no_words"), ("x y z", "no_words"), ("```\nf(1)\n```", "no_words"), (None, "too_long")],
)
def test_no_words_or_too_many_earn_nothing(reply, reason):
    (verdict,) = get_language_reward("en").score(Batch([EN * (MAX_CHARS // 50) if reply is None else reply]))
    assert (verdict.reward, verdict.reason) == (0.0, reason)


@pytest.mark.parametrize(
    ("reply", "reward", "reason"),
    [
        ("Thanks.", 1 / 3, "too_short"),
        ("Thanks, thanks, thanks, thanks.", 1 / 4, "loop"),
        ("We add the numbers. " * 100, 16 / 400, "loop"),
        ("We add the numbers.", 1, "consistent"),
        (f"{EN} " * 3, 1, "consistent"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_word_or_a_loop_does_not_score_in_full(reply, reward, reason):
    (verdict,) = get_language_reward("en").score(Batch([reply]))
    assert (verdict.reward, verdict.reason) == (pytest.approx(reward), reason)


def test_padding_does_not_outweigh_another_language():
    assert share(ZH * 10 + "We add the numbers. " * 500, "en") < 0.01


@pytest.mark.parametrize(
    "prompt",
    [
        [{"role": "system", "content": EN * 3}, {"role": "user", "content": FR}],
        [{"role": "user", "content": EN}, {"role": "user", "content": FR}, {"role": "user", "content": "2+2?"}],
        f"<|im_start|>system\n{EN * 3}<|im_end|>\n<|im_start|>user\n{FR}<|im_end|>\n<|im_start|>assistant\n",
        f"{FR}\n```python\nfor each in the_list: print(each, 'is one of the numbers in the list')\n```",
    ],
)
def test_the_language_is_that_of_the_users_last_words(prompt):
    assert language_reward([FR, EN], prompts=[prompt] * 2) == [1.0, 0.0]


def test_the_language_can_be_fixed_or_in_a_column():
    assert language_reward([FR, EN], prompts=[EN] * 2, language="French") == [1.0, 0.0]
    assert get_language_reward(column="lang")([FR, ZH, ZH], lang=["fr", "zh-TW", FR]) == [1.0, 1.0, 0.0]
    with pytest.raises(ValueError, match="a code such as 'fr'"):
        get_language_reward("python")


def test_a_prompt_without_words_gives_none_and_check_names_it():
    with pytest.warns(RewardsWarning, match="too few words"):
        assert language_reward([EN] * 3, prompts=["$2+2$?", "Hi", "Simplify $2+2$."]) == [None, None, 1.0]
    assert "too few words" in check([{"prompt": "2+2?"}], ["language"]).row_faults[0].fault


def test_it_is_not_taken_for_a_judge_of_answers():
    *_, length = get_reward_funcs(["accuracy", "language", "length"])
    assert length([r"\boxed{1}", r"It is \boxed{2}."], solution=[1, 1], prompts=[EN] * 2)[0] == 0.5


@pytest.mark.slow
def test_it_passes_probe_beside_accuracy():
    assert probe(["accuracy", "language"], weights=[1, 0.2]).ok


def test_the_shares_of_a_generated_reply_never_add_up_to_more_than_one():
    generator = random.Random(0)
    scraps = [*SENTENCES.values(), *" ".join(SENTENCES.values()).split(), "$", "```", "\n", ".", "\0", "\ud83d", "\x85"]
    replies = [" ".join(generator.choices(scraps, k=generator.randint(1, 8))) for _ in range(60)]
    totals = list(map(sum, zip(*(get_language_reward(code)(replies) for code in SENTENCES), strict=True)))
    assert max(totals) == pytest.approx(1)
    assert sum(totals) > 40  # or the replies would test nothing


@pytest.mark.slow
def test_no_character_raises():
    replies = ["".join(map(chr, range(start, start + 4096))) for start in range(0, sys.maxunicode, 4096)]
    assert all(0 <= score <= 1 for score in get_language_reward("en")(replies))


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycld2", None)
    detect._cld2.cache_clear()
    with pytest.raises(ImportError, match=r"grpo-rewards\[language\].*C\+\+ compiler"):
        language_reward([EN], prompts=["A prompt that no other test has."])
