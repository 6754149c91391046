"""Other engines give the same rows as `rewards score`."""

import json
import os
import site

import pytest
from support import ROOT, run_python

from rewards.audit import Scorer, score

NAMES = ["accuracy_reward", "think_format_reward"]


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
    # Keep Ray on loopback. Unless this file tells it where it runs, it asks the clouds' metadata addresses.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    local = {"RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    environment = {**os.environ, **local, "HOME": str(tmp_path), "PYTHONUSERBASE": site.getuserbase()}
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
    assert rows.map(Scorer(NAMES), batched=True, num_proc=2).to_list() == [json.loads(line) for line in expected]
