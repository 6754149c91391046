"""Text-to-SQL inside TRL's own trainer."""

import pytest
from engines.sql.zoo import COUNT, SAME_COUNT, SCRIPT, fenced, write_database

import rewards

trl = pytest.importorskip("trl")
from trainer.scripted import scripted_trainer  # noqa: E402
from trainer.test_grpo import logged  # noqa: E402


def test_a_step_on_a_database_file_and_on_a_script(tmp_path):
    write_database(tmp_path / "databases")
    blank = {"prompt": [{"role": "user", "content": "How many pets are older than 5?"}], "query": COUNT}
    rows = [blank | {"db_id": "zoo", "sql_context": None}, blank | {"db_id": None, "sql_context": SCRIPT}]
    queries = [SAME_COUNT, "SELECT count(*) FROM pets", "SELECT 2", "DROP TABLE pets"]
    turns = [[f"{fenced(query)}<|im_end|>" for query in queries] * 2]
    trainer = scripted_trainer(tmp_path, [rewards.get_sql_reward(tmp_path / "databases")], rows, turns)
    trainer.train()

    table, metrics = logged(tmp_path), trainer.state.log_history[0]
    assert table["sql_reward"] == [1, 0, 0, 0] * 2
    assert table["sql_reward/reason"] == ["correct", "wrong", "constant", "not_allowed"] * 2
    assert metrics["sql_reward/reason/constant"] == 0.25
    assert metrics["grad_norm"] > 0
