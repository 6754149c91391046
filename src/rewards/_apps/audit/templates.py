"""Check that each reward can still score after completions pass through a chat template and TRL's response parsing."""

import copy
from typing import Any

from rewards._core.composite import layouts_of
from rewards._core.grader import counts_tokens
from rewards._reading.marks import THINK_CLOSE, THINK_OPEN, opened_by
from rewards._runtime.loading import loading

from ..files.records import InputError
from .policies import REASONING, Problem, problems_for
from .scorer import Scorer

_PROMPT = [{"role": "user", "content": "What is the answer?"}]
_TURN_ON_PARSING = "Turn on response parsing: pass `processing_class=trl.add_response_schema(tokenizer)`."


def template_findings(scorer: Scorer) -> tuple[list[str], list[str]]:
    """Return faults and notes about the scorer's tokenizer.

    Each reward scores ideal completions twice: as written, and as `GRPOTrainer` would pass them on. It is a fault if
    the second score is no higher than that of an empty reply. A score that is only reduced gets a note.
    """
    try:
        with loading:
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
    faults, notes = {}, {}
    for problem in problems_for(scorer):
        # A model will not use unusual reasoning tags unless a reward asks for them, so other such layouts are left out.
        asked_for = {layout for grader in problem.graders.values() for layout in layouts_of(grader)}
        styles = [
            s for s in problem.formats if s.layout in asked_for or opened_by(s.layout.opening) in (None, THINK_OPEN)
        ]
        ideals = [style.reply(problem.example.right) for style in styles]
        generated = _as_generated(tokenizer, prompt, ideals)
        ideal, empty = _best(problem, ideals), _best(problem, [""])
        reached = _best_in_trainer(problem, tokenizer, prompt, generated)
        if_parsed = reached if parsing is None else _best_in_trainer(problem, parsing, prompt, generated)
        for label, grader in problem.graders.items():
            is_penalty = counts_tokens(grader) and grader.range[1] <= 0
            if is_penalty or ideal[label] <= empty[label] or reached[label] >= ideal[label] - 0.01:
                continue
            helps = if_parsed[label] >= ideal[label] - 0.01
            advice = _advice(prompt, _TURN_ON_PARSING if helps else "Drop this reward, or change the template.")
            if reached[label] <= empty[label]:
                faults[label] = f"{label} could never reward a reply with this tokenizer. {advice}"
            else:
                share = f"{reached[label]:.3g} of {ideal[label]:.3g}"
                notes[label] = f"{label} can reach only {share} with this tokenizer. {advice}"
    return list(faults.values()), list(notes.values())


def _parses(tokenizer: Any) -> bool:
    """Whether TRL's response parsing is turned on for this tokenizer."""
    return any(getattr(tokenizer, name, None) is not None for name in ("response_template", "response_schema"))


def _as_generated(tokenizer: Any, prompt: str, ideals: list[str]) -> list[str]:
    """Return the texts that a model would generate after `prompt` to give the ideal completions.

    Whatever the prompt already holds, such as an opening `<think>`, is left out. Each completion is also included as
    the chat template itself would render it, since the template may use reasoning tags of its own.
    """
    if opened_by(prompt):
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


class _TrainerStub:
    """Stands in for a trainer. Rewards find the tokenizer through the object that `log_metric` is bound to."""

    def __init__(self, tokenizer: Any) -> None:
        self.processing_class = tokenizer

    def log_metric(self, name: str, value: float) -> None:
        pass


def _best_in_trainer(problem: Problem, tokenizer: Any, prompt: str, generated: list[str]) -> dict[str, float]:
    """Return each reward's highest score on the generated texts, decoded or parsed as `GRPOTrainer` would do it."""
    from trl.chat_template_utils import parse_response

    prefix, *rows = tokenizer([prompt, *generated], add_special_tokens=False)["input_ids"]
    if _parses(tokenizer):
        received = [[parse_response(tokenizer, ids, prefix=prefix)] for ids in rows]
    else:
        received = [tokenizer.decode(ids, skip_special_tokens=True) for ids in rows]
    return _best(problem, received, completion_ids=rows, log_metric=_TrainerStub(tokenizer).log_metric)


def _best(problem: Problem, completions: list[Any], **more: Any) -> dict[str, float]:
    """Return each reward's highest score on these completions."""
    scores = problem.scores(completions, range(len(completions)), **more)
    return {label: max(one[label] or 0.0 for one in scores) for label in problem.graders}


def _advice(prompt: str, remedy: str) -> str:
    """Explain why a reward cannot score after this prompt, and how to fix that."""
    if prompt.rstrip().endswith(THINK_CLOSE):
        return (
            "Its chat template ends the reasoning in the prompt. Turn thinking on in the template, or drop this reward."
        )
    return f"The tags that it looks for are not this model's own. {remedy}"
