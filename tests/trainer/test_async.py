"""AsyncGRPOTrainer's own rollout code parses replies, runs tools and calls the rewards. Only generation is scripted.

The training loop itself needs a GPU and vLLM.
"""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import rewards

trl = pytest.importorskip("trl")
from datasets import Dataset  # noqa: E402
from trainer.scripted import tokenizer_with  # noqa: E402
from trainer.test_special_tokens import GEMMA  # noqa: E402
from trainer.test_tools import CHAT, END, GOLD, add, as_tags  # noqa: E402
from trl.trainer.async_grpo_trainer import AsyncRolloutLoop, AsyncRolloutWorker, TurnRecord  # noqa: E402

FIVE = r"\boxed{5}"
THOUGHT = "Hm.\n</think>\n\n"


def config_in(folder, **options):
    return trl.AsyncGRPOConfig(output_dir=str(folder), use_cpu=True, bf16=False, report_to="none", **options)


def stand_in_for_vllm(tokenizer, first_turns, last_turn):
    """Return a server on loopback. It answers a prompt that holds a tool's result with `last_turn`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            prompt = tokenizer.decode(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"])
            ids = tokenizer.encode(last_turn if "<tool_response>" in prompt else next(first_turns))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            choice = {"token_ids": ids, "logprobs": {"token_logprobs": [0.0] * len(ids)}}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def test_the_worker_process_scores_a_group(tmp_path):
    """The worker is a daemon process. It gets the rewards by pickle, and calls them at once in several threads."""
    tokenizer = tokenizer_with("qwen3_5_think")
    question = [{"role": "user", "content": "Ann has two jars and buys three. How many has she?"}]
    needs_algebra = r"\sum_{k=2}^3 k"  # so the daemon must start a process of its own
    first_turns = [THOUGHT + as_tags(3) + END, THOUGHT + as_tags("x") + END, THOUGHT + FIVE + END, "Maybe " + FIVE]
    server = stand_in_for_vllm(tokenizer, iter(first_turns), THOUGHT + FIVE + END)
    url = f"http://127.0.0.1:{server.server_port}"
    worker = AsyncRolloutWorker(
        config_in(tmp_path, vllm_server_base_url=url, num_generations=4, score_centering=False),
        model_name="scripted",
        dataset=Dataset.from_list([{"prompt": question, "solution": needs_algebra, "answers": GOLD}]),
        reward_funcs=[
            rewards.get_accuracy_reward(timeout=60),
            rewards.tool_call_reward,
            rewards.get_tool_use_penalty(),
        ],
        processing_class=tokenizer,
        eos_token_ids=[tokenizer.eos_token_id],
        tools=[add],
    )
    worker.token_allowance.value = 1  # so that it stops after one group
    try:
        worker.start()
        samples = []
        while len({str(sample.completion) for sample in samples}) < 4:
            samples.append(worker.rollout_buffer.get(timeout=120))
    finally:
        worker.stop()
        server.shutdown()
        server.server_close()

    results = [rewards.read_reply(sample.completion).tool_results for sample in samples]
    totals = {
        (*(result["is_error"] for result in some), round(sample.metrics["reward_trained"], 6))
        for sample, some in zip(samples, results, strict=True)
    }
    assert totals == {(False, 2), (True, 0.9), (1,), (0,)}


def scores(folder, reward, template, episodes, *, special=(), tools=()):
    """Return a reward's values for one group. Each episode is a list of the texts that the model generates."""
    tokenizer = tokenizer_with(template)
    tokenizer.add_tokens(list(special), special_tokens=True)
    texts = (text for episode in episodes for text in episode)

    class Scripted(AsyncRolloutLoop):
        async def generate_one_turn(self, prompt_ids):
            ids = tokenizer.encode(next(texts))
            return TurnRecord(prompt_ids, ids, [0.0] * len(ids))

    channels_to_the_trainer = [None] * 7
    loop = Scripted(config_in(folder), "scripted", [], [reward], tokenizer, [], *channels_to_the_trainer, list(tools))
    rollouts = [asyncio.run(loop.generate_one(CHAT, list(tools))) for _ in episodes]
    group = SimpleNamespace(
        prompts=[CHAT] * len(episodes),
        completions=[rollout.completion for rollout in rollouts],
        completions_ids=[rollout.completion_ids for rollout in rollouts],
        reward_kwargs={"solution": ["5"] * len(episodes), "answers": [GOLD] * len(episodes)},
        rollout_rewards=[None] * len(episodes),
    )
    return asyncio.run(loop._calculate_rewards(group))[0].tolist()


def test_special_tokens_are_seen_where_trl_has_a_parser(tmp_path):
    episodes = [[f"<|channel>thought\nMaybe {FIVE}"], [f"<|channel>thought\nHm.\n<channel|>{FIVE}<turn|>"]]
    assert scores(tmp_path, rewards.accuracy_reward, "gemma4", episodes, special=GEMMA) == [0, 1]


def test_a_tools_result_is_not_the_policys_length(tmp_path):
    episodes = [[THOUGHT + as_tags(b) + END, THOUGHT + FIVE + END] for b in (3, "x")]  # the second gets a long error
    assert scores(tmp_path, rewards.len_reward, "qwen3_5_think", episodes, tools=[add]) == [0, 0]


# The rest are the limits that docs/agents.md states, each with its remedy if there is one.


def test_untyped_arguments_need_the_trainers_tools(tmp_path):
    episodes = [[THOUGHT + as_tags(b) + END, THOUGHT + "Done." + END] for b in (3, 4)]
    assert scores(tmp_path, rewards.tool_call_reward, "qwen3_5_think", episodes) == [0, 0]
    assert scores(tmp_path, rewards.tool_call_reward, "qwen3_5_think", episodes, tools=[add]) == [1, 0]


def test_reasoning_that_the_template_opens_needs_its_delimiter(tmp_path):
    episodes = [[f"Maybe {FIVE}"], [f"Hm.</think>{FIVE}{END}"]]
    assert scores(tmp_path, rewards.accuracy_reward, "deepseek_r1_distill", episodes) == [1, 1]
    assert scores(tmp_path, rewards.reasoning_accuracy_reward, "deepseek_r1_distill", episodes) == [0, 1]


def test_special_tokens_are_lost_where_trl_has_no_parser(tmp_path):
    episodes, marks = [[f"[THINK]Maybe {FIVE}"]], ["[THINK]", "[/THINK]"]
    assert scores(tmp_path, rewards.accuracy_reward, "mistral_medium_3_5", episodes, special=marks) == [1]
    assert scores(tmp_path, rewards.accuracy_reward, "mistral_medium_3_5", episodes) == [0]
