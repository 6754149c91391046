"""Other engines give the same rows as `rewards score`."""

import json
import os
import pickle
import sys

import pytest
from serving import guarded_for_ray
from support import ROOT, run_python

from rewards import RewardsWarning
from rewards._apps.audit import chunks
from rewards.audit import InputError, Scorer, score

NAMES = ["accuracy_reward", "think_format_reward", "len_reward"]


@pytest.fixture
def files(tmp_path):
    """The example rollouts, with a row that needs a worker, and the rows that `rewards score` makes of them."""
    extra = {"prompt": "Add.", "solution": r"\sum_{k=1}^{4} k", "completion": r"\boxed{10}"}
    source = tmp_path / "in.jsonl"
    source.write_text((ROOT / "examples" / "rollouts.jsonl").read_text() + json.dumps(extra) + "\n")
    score(source, NAMES, output=tmp_path / "expected.jsonl")
    return source, (tmp_path / "expected.jsonl").read_text().splitlines()


@pytest.mark.slow
def test_ray_data(files, tmp_path):
    pytest.importorskip("ray.data")
    source, expected = files
    environment = guarded_for_ray(tmp_path)
    run_python(ROOT / "examples" / "score_with_ray.py", source, tmp_path / "ray", *NAMES, env=environment)
    assert sorted(line for path in (tmp_path / "ray").iterdir() for line in path.read_text().splitlines()) == sorted(
        expected
    )


def test_datasets_map(files, monkeypatch):
    monkeypatch.setattr(
        os, "environ", os.environ
    )  # `map` leaves a mere copy in its place, which later tests would meet
    datasets = pytest.importorskip("datasets")
    source, expected = files
    rows = datasets.Dataset.from_list([json.loads(line) for line in source.read_text().splitlines()])
    scored = rows.map(Scorer(NAMES).survey(rows), batched=True, batch_size=3, num_proc=2)
    assert scored.to_list() == [json.loads(line) for line in expected]


@pytest.mark.slow
def test_a_survey_holds_in_another_process(files, tmp_path):
    source, expected = files
    (tmp_path / "scorer").write_bytes(pickle.dumps(Scorer(["len_reward"]).survey(source)))
    script = """
import json, pickle, sys
scorer, rows = pickle.load(open(sys.argv[1], "rb")), map(json.loads, open(sys.argv[2]))
print([scorer({name: [cell] for name, cell in row.items()})["len_reward"][0] for row in rows])
"""
    printed = run_python("-c", script, tmp_path / "scorer", source, env={**os.environ, "PYTHONHASHSEED": "1"})
    assert json.loads(printed) == [json.loads(line)["len_reward"] for line in expected]
    assert len(set(json.loads(printed))) > 2


def test_len_reward_says_when_it_has_not_seen_the_whole_group():
    batch = {"prompt": ["p"], "solution": ["1"], "completion": ["1"]}
    with pytest.warns(RewardsWarning, match="survey"):
        Scorer(["len_reward"])(batch)
    with pytest.raises(InputError, match=r"row:1: .* not in the data that was surveyed"):
        Scorer(["len_reward"]).survey([{"prompt": "q", "solution": "1", "completion": "1"}])(batch)


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv", "parquet"])
def test_batches_are_bounded_in_bytes(kind, tmp_path, monkeypatch):
    def size(completions, **kwargs):
        sizes.append(sum(map(len, completions)))
        return [0.0] * len(completions)

    sizes = []
    rows = [{"prompt": str(at // 20), "completion": f"{at:1000}"} for at in range(100)]
    score(rows, ["format"], output=tmp_path / f"in.{kind}")
    monkeypatch.setattr(chunks, "_MAX_BYTES", 2500)
    score(tmp_path / f"in.{kind}", [size])
    assert sum(sizes) == 100_000
    assert max(sizes) <= 10_000


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit on memory")
def test_an_unclosed_quote_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "in.csv").write_text('solution,completion\n1,x\n1,"x\n' + f"1,{'x' * 997}\n" * 200_000)
    script = """
import resource, sys
from rewards._apps.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)
sys.stderr = sys.stdout
print(main(["score", sys.argv[1]]))
"""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    message, code = run_python("-c", script, tmp_path / "in.csv", env=environment).splitlines()
    assert ("in.csv:3: this row is longer" in message, code) == (True, "2")
