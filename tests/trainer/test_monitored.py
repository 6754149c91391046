"""`with_monitor` in a real GRPOTrainer on two ranks, and `score` on the folder that the run leaves."""

import json

import pytest
from serving import free_port
from support import ROOT, run_python

from rewards.audit import score

pytest.importorskip("trl")
pytestmark = pytest.mark.slow


def test_the_monitor_sees_whole_groups_and_agrees_with_score(tmp_path):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    launch.append(f"--master-port={free_port()}")
    run_python(*launch, ROOT / "tests" / "trainer" / "monitored_ranks.py", tmp_path)
    report = score(tmp_path)
    weights = {name: summary.weight for name, summary in report.rewards.items()}
    assert weights == pytest.approx({"accuracy_reward": 1.0, "think_format_reward": 0.7, "brief": 2.0}, abs=1e-3)
    for rank in (0, 1):
        logs = json.loads((tmp_path / f"{rank}.json").read_text())
        assert (logs["calls"], logs["rewards/accuracy_reward/mean"]) == ([2], 0.5)
        assert logs["monitor/inverted"] == report.signal.inverted == 1
        assert logs["monitor/gives_up"] == report.signal.gives_up == 1
        shares = {name: logs[f"monitor/advantage_share/{name}"] for name in weights}
        assert shares == pytest.approx(report.signal.advantage_share, abs=1e-3)
