"""The example that trains a search agent. Nothing in it is scripted: the model generates its own calls."""

import json

import pytest
from support import ROOT, run_python

from rewards import read_reply

pytest.importorskip("trl")
import pyarrow.parquet


def test_real_calls_and_results_go_through_the_rewards(tmp_path):
    run_python(ROOT / "examples" / "train_search_agent.py", cwd=tmp_path)
    steps = sorted(tmp_path.glob("outputs/train_search_agent/completions/*.parquet"))
    rows = [row for step in steps for row in pyarrow.parquet.read_table(step).to_pylist()]
    assert {row["step"] for row in rows} == {1, 2}

    searched = []
    for row in rows:
        reply = read_reply([json.loads(message) for message in row["completion"]])
        capital, calls = row["qa_reward/gold_parsed"], reply.tool_calls
        found = {"name": "search", "content": f"Its capital is {capital}.", "is_error": False}
        if calls and not calls.fault and reply.tool_results == [found] * len(calls):
            searched.append(row["qa_reward"])
            assert row["qa_reward"] == (reply.answer == capital)  # the result alone, which names it, scores nothing
            assert row["tool_use_penalty"] == pytest.approx(-0.1 * (len(calls) - 1))
    assert 1 in searched
