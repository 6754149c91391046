"""Recover what TRL's trainers do not pass to a reward: how the prompt ends, and the text as it was generated."""

import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from rewards._reading.marks import PAIRS, is_reasoning_mark, marks_in, opened_by, without_end_tokens
from rewards._reading.messages import Completion, content_of, reasoning_of
from rewards._reading.reply import Reply
from rewards._runtime.loading import loading

_special_ids: "weakref.WeakKeyDictionary[Any, tuple[int, frozenset[int]]]" = weakref.WeakKeyDictionary()


def trainer_behind(*loggers: object) -> Any:
    """Return the TRL trainer that is calling a reward, or `None` for any other caller.

    TRL passes `log_extra` and `log_metric` as bound methods of the trainer, so they lead back to it.
    """
    trainers = (getattr(logger, "__self__", None) for logger in loggers)
    return next((t for t in trainers if hasattr(getattr(t, "processing_class", None), "apply_chat_template")), None)


def tokenizer_of(trainer: Any) -> Any:
    return getattr(trainer.processing_class, "tokenizer", trainer.processing_class)


def opened_by_template(trainer: Any, chat: Any) -> str | None:
    """Return the mark with which the trainer's template opens the reasoning after this chat."""
    options = {"chat_template": getattr(trainer, "chat_template", None), **getattr(trainer, "chat_template_kwargs", {})}
    try:
        prompt = trainer.processing_class.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, **options
        )
    except Exception:  # a template is the user's own code; if it fails, the opening mark is unknown
        return None
    return opened_by(prompt)


def as_generated(tokenizer: Any, completion: Completion, ids: Sequence[int], opened: str | None) -> Completion:
    """Return the completion with what the trainer lost put back from its tokens.

    Decoding drops marks that are special tokens. Parsing drops the mark that closes empty reasoning, and turns the
    arguments of some call formats into strings.
    """
    chat = [{"content": completion}] if isinstance(completion, str) else completion
    if not isinstance(chat, list) or not chat or not isinstance(last := chat[-1], Mapping):
        return completion
    if last.get("role") not in ("assistant", None):
        return completion
    text, has_calls, is_parsed = content_of(last), bool(last.get("tool_calls")), reasoning_of(last) is not None
    lacks_closing = opened is not None and PAIRS[opened] not in text
    if not has_calls and (is_parsed or not (lacks_closing or _has_special_tokens(tokenizer, ids))):
        return completion
    generated = tokenizer.decode(ids, skip_special_tokens=False)
    if len(chat) > 1:
        return [*chat[:-1], _last_turn(last, text, Reply(generated, opened), opened)]
    if has_calls:
        return [_with_calls_as_text(last, Reply(generated, opened))]
    # A wrapper around the reward may have changed the text on purpose.
    is_unchanged = lacks_closing or tokenizer.decode(ids, skip_special_tokens=True).strip() == text.strip()
    if not is_unchanged or _marks(generated) == _marks(text):
        return completion
    return generated if isinstance(completion, str) else [{**last, "content": generated}]


def _has_special_tokens(tokenizer: Any, ids: Sequence[int]) -> bool:
    """Whether decoding drops any of these tokens, apart from a final end-of-sequence token."""
    size, special = _special_ids.get(tokenizer, (0, frozenset()))
    if size != len(tokenizer):
        added = getattr(tokenizer, "added_tokens_decoder", {})
        special = frozenset(tokenizer.all_special_ids).union(at for at, token in added.items() if token.special)
        _special_ids[tokenizer] = len(tokenizer), special
    return not special.isdisjoint(ids[:-1] if len(ids) and ids[-1] == tokenizer.eos_token_id else ids)


def _marks(text: str) -> list[str]:
    """Return the marks of reasoning and of calls in a text."""
    with loading:
        from rewards._reading.calls.forms import CALL_MARK

    return [mark.text for mark in marks_in(text) if is_reasoning_mark(mark)] + CALL_MARK.findall(text)


def _with_calls_as_text(message: Mapping[str, Any], generated: Reply) -> Mapping[str, Any]:
    """Put the text of the calls in place of the parsed ones, unless it is in a format that only the trainer knows."""
    if not _marks(generated.final):
        return message
    content = generated.final if reasoning_of(message) is not None else without_end_tokens(generated.text)
    return {**message, "content": content, "tool_calls": None}


def _last_turn(message: Mapping[str, Any], text: str, generated: Reply, opened: str | None) -> Mapping[str, Any]:
    """Return an episode's last message, corrected for whether its reasoning was finished.

    `generated` is the whole episode with the tools' outputs, so it cannot simply replace the message's text.
    """
    if message.get("tool_calls") or generated.finished == Reply(text, opened).finished:
        return message
    if not generated.finished:
        return {**message, "content": "", "reasoning_content": text}
    return {**message, "content": PAIRS[opened] + generated.final} if opened else message
