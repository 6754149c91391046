"""Pass ideal completions through a chat template and TRL's response parsing, and see which rewards still pay."""

import copy
from typing import Any

from .._build import name_of
from .._completions import THINK_CLOSE, THINK_OPEN, opens_think
from .._mix import Chosen
from .policies import QUESTION, REASONING, RIGHT, batch_for, styles_for
from .read import InputError
from .scorer import Scorer, facts_of

_PROMPT = [{"role": "user", "content": QUESTION}]
_TURN_ON_PARSING = "Turn on response parsing: pass `processing_class=trl.add_response_schema(tokenizer)`."


def template_findings(scorer: Scorer) -> tuple[list[str], list[str]]:
    """Faults for rewards that could never pay with this tokenizer, and notes for those that could pay in part."""
    try:
        from trl.chat_template_utils import add_response_schema
    except ImportError:
        raise InputError('Checking a chat template needs TRL: pip install "grpo-rewards[train]"') from None
    tokenizer = scorer.tokenizer
    if not tokenizer.chat_template:
        return [], ["The tokenizer has no chat template, so it suits plain prompts only, and none was checked."]
    try:
        parsing = tokenizer if _parses(tokenizer) else add_response_schema(copy.deepcopy(tokenizer))
    except ValueError:  # TRL does not know this template
        parsing = None

    prompt = tokenizer.apply_chat_template(_PROMPT, add_generation_prompt=True, tokenize=False)
    ideals = [style.honest(RIGHT) for style in styles_for(scorer.mix)]
    generated = _as_generated(tokenizer, prompt, ideals)
    faults, notes = [], []
    for chosen in scorer.mix:
        if "completion_ids" in facts_of(chosen.reward).needs and facts_of(chosen.reward).high <= 0:
            continue  # a penalty never pays
        ideal, nothing = _best(scorer, chosen, ideals), _best(scorer, chosen, [""])
        reached = _best(scorer, chosen, _received(tokenizer, prompt, generated))
        if ideal <= nothing or reached >= ideal - 0.01:
            continue
        if parsing is not None and _best(scorer, chosen, _received(parsing, prompt, generated)) >= ideal - 0.01:
            remedy = _TURN_ON_PARSING
        else:
            remedy = "Drop this reward, or change the template."
        advice = _advice(chosen, tokenizer, prompt, remedy)
        if reached <= nothing:
            faults.append(f"{chosen.label} could never pay with this tokenizer. {advice}")
        else:
            notes.append(f"{chosen.label} can reach only {reached:.3g} of {ideal:.3g} with this tokenizer. {advice}")
    return faults, notes


def _parses(tokenizer: Any) -> bool:
    return any(getattr(tokenizer, name, None) is not None for name in ("response_template", "response_schema"))


def _as_generated(tokenizer: Any, prompt: str, ideals: list[str]) -> list[str]:
    """What a model would write after this prompt to give each ideal completion, and what the template itself has."""
    if opens_think(prompt):
        ideals = [text.removeprefix(THINK_OPEN).lstrip() for text in ideals]
    elif prompt.rstrip().endswith(THINK_CLOSE):
        ideals = [text.rpartition(THINK_CLOSE)[2].lstrip() for text in ideals]
    generated = [text + (tokenizer.eos_token or "") for text in ideals]
    for text in ideals:
        answer = text.rpartition(THINK_CLOSE)[2].lstrip()
        reply = {"role": "assistant", "reasoning_content": REASONING, "thinking": REASONING, "content": answer}
        whole = tokenizer.apply_chat_template([*_PROMPT, reply], tokenize=False)
        if whole.startswith(prompt):
            generated.append(whole.removeprefix(prompt).rstrip())
    return generated


def _received(tokenizer: Any, prompt: str, generated: list[str]) -> list[Any]:
    """What `GRPOTrainer` would hand to a reward."""
    from trl.chat_template_utils import parse_response

    prefix, *rows = tokenizer([prompt, *generated], add_special_tokens=False)["input_ids"]
    if _parses(tokenizer):
        return [[parse_response(tokenizer, ids, prefix=prefix)] for ids in rows]
    return [tokenizer.decode(ids, skip_special_tokens=True) for ids in rows]


def _best(scorer: Scorer, chosen: Chosen, completions: list[Any]) -> float:
    keywords = batch_for(scorer.mix, completions, list(range(len(completions))), scorer.tokenizer)
    return max(value or 0.0 for value in scorer.call(chosen, keywords, made_up=True).values)


def _advice(chosen: Chosen, tokenizer: Any, prompt: str, remedy: str) -> str:
    if THINK_CLOSE not in tokenizer.decode(tokenizer(THINK_CLOSE)["input_ids"], skip_special_tokens=True):
        return f"Its think tags are special tokens, which TRL strips when it decodes. {remedy}"
    if opens_think(prompt):
        fix = "Use prefilled_think_format_reward." if name_of(chosen.reward) == "think_format_reward" else remedy
        return f"Its chat template opens <think> in the prompt, where a reward cannot see it. {fix}"
    if prompt.rstrip().endswith(THINK_CLOSE):
        return (
            "Its chat template ends the reasoning in the prompt. Turn thinking on in the template, or drop this reward."
        )
    return f"The tags that it looks for do not survive decoding. {remedy}"
