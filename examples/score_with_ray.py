"""Score a JSON Lines file with Ray Data, on this machine or on the cluster that RAY_ADDRESS names.

    python examples/score_with_ray.py examples/rollouts.jsonl outputs/scored accuracy_reward think_format_reward

The rows are those of `rewards score --output`, in one file for each block. `len_reward` compares a row with its
whole group, so for that reward `survey` first reads the file once, here.
"""

import argparse
import json

import ray
from local_ray import ray_instance

from rewards.audit import Scorer


def score_lines(batch, scorer):
    # Lines stay text until they get here, so that no reader retypes a column of golds such as "025", 18 and 0.5.
    rows = [json.loads(line) for line in batch["text"]]
    scores = scorer({name: [row.get(name) for row in rows] for name in {name for row in rows for name in row}})
    scored = [row | {name: values[at] for name, values in scores.items()} for at, row in enumerate(rows)]
    return {"line": [json.dumps(row) for row in scored]}


class Lines(ray.data.datasource.BlockBasedFileDatasink):
    def write_block_to_file(self, block, file):
        file.write("".join(line + "\n" for line in block.to_arrow()["line"].to_pylist()).encode())


def main():
    parser = argparse.ArgumentParser(description="Score a JSON Lines file with Ray Data.")
    parser.add_argument("file")
    parser.add_argument("output_folder")
    parser.add_argument("rewards", nargs="*", default=["accuracy_reward"])
    arguments = parser.parse_args()

    scorer = Scorer(arguments.rewards).survey(arguments.file)
    with ray_instance():
        scored = ray.data.read_text(arguments.file).map_batches(score_lines, batch_size=512, fn_args=[scorer])
        scored.write_datasink(Lines(arguments.output_folder, file_format="jsonl"))


if __name__ == "__main__":
    main()
