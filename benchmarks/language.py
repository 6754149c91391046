"""`language_reward` on real replies, on mixtures of them in known shares, and on degenerate text."""

import random
import re
import statistics
from collections import defaultdict

import jieba
from common import arguments, cpu_seconds, print_header, print_row, rows_of
from degenerate import degenerate_texts

from rewards import get_language_reward, language_reward
from rewards.language import MAX_CHARS

MIXTURES = 100
OPENINGS = {"en": "Let us work this out.", "zh": "我们来解决这个问题。"}
MARKUP = {
    "No markup": lambda text: text,
    "Fence": lambda text: f"```\n{text}\n```",
    "`$$`": lambda text: f"$${text}$$",
    "Backticks on each word": lambda text: " ".join(f"`{word}`" for word in text.split()),
    "Comments": lambda text: "```python\n# " + text.replace("\n", "\n# ") + "\n```",
}
_SENTENCE = re.compile(r"[^.!?。।\n]+[.!?。।]")


def sentences(replies: list[str], script: str) -> list[str]:
    """Those of some length, with letters of one script only."""
    found = (sentence.strip() for reply in replies for sentence in _SENTENCE.findall(reply))
    return [one for one in found if len(one) > 20 and re.fullmatch(rf"[{script}\s,，、.!?。।]+", one)]


def count_words(sentence: str, language: str) -> int:
    """By spaces, or by jieba's dictionary."""
    return sum(word[0].isalpha() for word in (jieba.cut(sentence) if language == "zh" else sentence.split()))


def mixtures(english: list[str], others: list[str], language: str) -> None:
    generator, errors = random.Random(0), []
    for _ in range(MIXTURES):
        own, foreign = (generator.choices(pool, k=generator.randint(1, 6)) for pool in (others, english))
        ours, theirs = sum(count_words(one, language) for one in own), sum(count_words(one, "en") for one in foreign)
        text = " ".join(generator.sample(own + foreign, len(own + foreign)))
        errors.append(abs(get_language_reward(language)([text])[0] - ours / (ours + theirs)))
    print_row(language, len(others), f"{statistics.mean(errors):.3f}", f"{max(errors):.3f}")


def markup(replies: list[str], language: str, other: str) -> None:
    """Print the mean score of replies in one language, put in markup after one sentence in the language asked for."""
    reward = get_language_reward(language)
    plain = [re.sub(r"[$`]|\\[][()]", "", reply) for reply in replies[:MIXTURES]]
    means = (
        statistics.mean(reward([f"{OPENINGS[language]}\n{wrap(text)}" for text in plain])) for wrap in MARKUP.values()
    )
    print_row(f"{other}, asked for {language}", *(f"{mean:.2f}" for mean in means))


def main() -> None:
    data = arguments(__doc__).parse_args().data
    jieba.setLogLevel("WARNING")
    print_header("Real replies, by their prompts", "Rows", "No language", "Mean", "At least 0.95", "µs a row")
    replies = defaultdict(list)
    for name, language in {
        "rollouts_math_groups": "en",
        "rollouts_think": "en",
        "labelled_gaokao_choice": "zh",
    }.items():
        rows = rows_of(data / f"{name}.jsonl.gz")
        texts, prompts = [row["completion"] for row in rows], [row.get("problem") or row["question"] for row in rows]
        replies[language] += texts
        values = [value for value in language_reward(texts, prompts=prompts) if value is not None]
        each = cpu_seconds(lambda texts=texts, prompts=prompts: language_reward(texts, prompts=prompts)) / len(rows)
        mean, high = statistics.mean(values), statistics.mean(value >= 0.95 for value in values)
        print_row(name, len(rows), len(rows) - len(values), f"{mean:.3f}", f"{high:.1%}", f"{each * 1e6:,.0f}")

    for row in rows_of(data / "ifeval.jsonl.gz"):
        for kwargs, is_met in zip(row["kwargs"], row["strict"], strict=True):
            if kwargs.get("language") and is_met and row["model"] in ("gpt-4", "claude-3.5-sonnet"):
                replies[kwargs["language"]].append(row["response"])
    scripts = {"de": "A-Za-zÄ-ü", "sw": "A-Za-z", "bg": "А-я", "hi": "\u0900-\u097f", "ko": "가-힣", "zh": "一-鿿"}
    english = sentences(replies["en"], "A-Za-z")
    print_header(f"{MIXTURES} mixtures with English", "Sentences to draw on", "Mean error of the share", "Largest")
    for language, script in scripts.items():
        mixtures(english, sentences(replies[language], script), language)

    print_header("Replies in the wrong language", *MARKUP)
    markup(replies["zh"], "en", "zh")
    markup(replies["en"], "zh", "en")

    print()
    reward = get_language_reward("en")
    for size in (MAX_CHARS, 10**6):
        times = {name: cpu_seconds(lambda text=text: reward([text])) for name, text in degenerate_texts(size).items()}
        slowest = max(times, key=times.__getitem__)
        print(f"Slowest of {len(times)} texts of {size:,} characters: {times[slowest] * 1000:.0f} ms ({slowest})")


if __name__ == "__main__":
    main()
