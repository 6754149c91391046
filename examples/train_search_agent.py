"""Two steps of GRPO for an agent with a search tool, on a CPU and with no download. Needs the `train` extra.

GRPO can only improve a model that sometimes calls the tool, so a tiny one first imitates a few episodes. For a real
run, delete `tiny_agent` and pass a model such as "Qwen/Qwen3-0.6B" to `GRPOTrainer`.
"""

from datasets import Dataset
from transformers import Qwen2Tokenizer, Qwen3Config, Qwen3ForCausalLM, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen3_chat_template

from rewards import get_tool_use_penalty, qa_reward

CAPITALS = {"Peru": "Lima", "Kenya": "Nairobi", "Norway": "Oslo", "Nepal": "Kathmandu"}
SETTINGS = {
    "output_dir": "outputs/train_search_agent",
    "use_cpu": True,
    "bf16": False,
    "gradient_checkpointing": False,
    "save_strategy": "no",
    "report_to": "none",
}


def search(country: str) -> str:
    """Look up a country.

    Args:
        country: Its name.
    """
    return f"Its capital is {CAPITALS[country]}."


def question(country):
    return [{"role": "user", "content": f"What is the capital of {country}?"}]


def demonstration(country, searches, answer):
    call = {"type": "function", "function": {"name": "search", "arguments": {"country": country}}}
    step = [{"role": "assistant", "content": "", "tool_calls": [call]}, {"role": "tool", "content": search(country)}]
    return [*question(country), *step * searches, {"role": "assistant", "content": f"<answer>{answer}</answer>"}]


def tiny_agent():
    """Return a model and its tokenizer. It has faults for the rewards to find: it may search twice, or just guess."""
    chats = [
        demonstration(country, searches, answer)
        for country, capital in CAPITALS.items()
        for searches, answer in [(1, capital), (2, capital), (0, "Paris")]
    ]
    tokenizer = Qwen2Tokenizer(eos_token="<|im_end|>", chat_template=qwen3_chat_template)
    texts = tokenizer.apply_chat_template(chats, tools=[search], tokenize=False)
    tokenizer = tokenizer.train_new_from_iterator(texts, vocab_size=600, new_special_tokens=["<|im_start|>"])
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 16}
    config = Qwen3Config(vocab_size=len(tokenizer), num_attention_heads=4, num_key_value_heads=4, **sizes)
    trainer = SFTTrainer(
        model=Qwen3ForCausalLM(config),
        processing_class=tokenizer,
        train_dataset=Dataset.from_dict({"text": texts}),
        args=SFTConfig(max_steps=200, per_device_train_batch_size=4, learning_rate=1e-2, logging_steps=50, **SETTINGS),
    )
    trainer.train()
    return trainer.model, tokenizer


set_seed(0)
model, tokenizer = tiny_agent()
trainer = GRPOTrainer(
    model=model,
    processing_class=tokenizer,
    tools=[search],
    reward_funcs=[qa_reward, get_tool_use_penalty()],
    train_dataset=Dataset.from_list([{"prompt": question(c), "solution": city} for c, city in CAPITALS.items()]),
    args=GRPOConfig(
        max_steps=2,
        per_device_train_batch_size=8,
        num_generations=8,
        max_completion_length=256,
        max_tool_calling_iterations=3,
        logging_steps=1,
        log_completions=True,
        num_completions_to_print=2,
        **SETTINGS,
    ),
)
trainer.train()
print("To see the scores again: rewards score outputs/train_search_agent --reward qa --reward tool_use_penalty")
