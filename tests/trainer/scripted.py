"""A real GRPOTrainer or RLOOTrainer round a tiny model, in which only the generated text is scripted."""

from pathlib import Path

import trl
from datasets import Dataset
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM


def tokenizer_with(template=None):
    """SmolLM2's tokenizer, optionally with one of the chat templates that TRL ships."""
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    if template:
        tokenizer.chat_template = (Path(trl.__path__[0]) / "chat_templates" / f"{template}.jinja").read_text("utf-8")
    return tokenizer


def tiny_model(tokenizer):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    return LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, **sizes))


def scripted_trainer(folder, rewards, row, turns, *, tokenizer=None, tools=None, ranks=1, kind="GRPO", **config):
    """`turns` lists what each round of generation gives: a text or token ids for each row on this rank."""
    tokenizer = tokenizer or tokenizer_with()
    rounds = iter(turns * 9)

    class Scripted(getattr(trl, f"{kind}Trainer")):
        def _generate_single_turn(self, *args, **kwargs):
            ids = [tokenizer.encode(text) if isinstance(text, str) else text for text in next(rounds)]
            return (ids, None, None) if kind == "GRPO" else ids

    size = len(turns[0])
    arguments = getattr(trl, f"{kind}Config")(
        output_dir=str(folder),
        max_steps=1,
        per_device_train_batch_size=size,
        per_device_eval_batch_size=size,
        num_generations=size * ranks // (len(row) if isinstance(row, list) else 1),
        shuffle_dataset=False,
        beta=0.0,
        use_cpu=True,
        bf16=False,
        logging_steps=1,
        log_completions=True,
        save_strategy="no",
        report_to="none",
        **config,
    )
    data = Dataset.from_list(row if isinstance(row, list) else [row])
    model = tiny_model(tokenizer)
    more = {"tools": tools} if tools else {}
    return Scripted(
        model, rewards, arguments, train_dataset=data, eval_dataset=data, processing_class=tokenizer, **more
    )
