"""How a trainer's chat template ends a prompt, which the trainer passes to no reward."""

from typing import Any

from rewards._reading.marks import PAIRS, opened_by
from rewards._reading.reply import Reply


def trainer_behind(*loggers: object) -> Any:
    """TRL's loggers are bound methods of its trainer. For any other caller this is `None`."""
    trainers = (getattr(logger, "__self__", None) for logger in loggers)
    return next((t for t in trainers if hasattr(getattr(t, "processing_class", None), "apply_chat_template")), None)


def opened_by_template(trainer: Any, chat: Any) -> str | None:
    """The mark with which the trainer's template opens the reasoning after this chat."""
    options = {"chat_template": getattr(trainer, "chat_template", None), **getattr(trainer, "chat_template_kwargs", {})}
    try:
        prompt = trainer.processing_class.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, **options
        )
    except Exception:  # a template is the user's own code, and what it cannot render here stays unknown
        return None
    return opened_by(prompt)


def restore_closing_mark(trainer: Any, reply: Reply, ids: list[int], *, is_one_turn: bool) -> None:
    """Decoding drops a mark that is a special token, and parsing drops one that closes empty reasoning."""
    if reply.opened and (closing := PAIRS[reply.opened]) not in reply.text:
        generated = trainer.processing_class.decode(ids, skip_special_tokens=False)
        if closing in generated:
            reply.text = generated if is_one_turn else closing + reply.text
