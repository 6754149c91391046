"""The training benchmark runs from the supervised start to the plot."""

import pytest
from support import ROOT, run_python

pytest.importorskip("trl")
pytest.importorskip("matplotlib")


@pytest.mark.slow
def test_both_rewards_train_and_are_plotted(tmp_path):
    plot = tmp_path / "training.png"
    table = run_python(ROOT / "benchmarks" / "training.py", plot, "--seeds", 0, "--start-steps", 2, "--steps", 1)

    rows = [line.split(" | ")[1:3] for line in table.splitlines() if line.startswith("| 0 ")]
    assert rows == [
        ["The start, after 2 supervised steps", ""],
        ["`trl.rewards.accuracy_reward`", "0.000"],
        ["`rewards.accuracy_reward`", "0.000"],
    ]
    assert plot.read_bytes().startswith(b"\x89PNG")
