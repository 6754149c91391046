"""Agreement of the box, point and text rewards with published verdicts on real replies of vision models."""

import math
import re
from collections import Counter

from common import Row, arguments, cpu_seconds, print_header, print_row, rows_of

from rewards import Batch, Grader, Verdict, get_box_reward, get_point_reward, get_text_similarity_reward

TOLERANCE = 1e-4
"""The published values have four decimals."""
QWEN_MAX_PIXELS = 12_845_056
PAIR = re.compile(r"\[\s*(\d+),\s*(\d+)\s*\]")
NUMBER = re.compile(r"\$? ?[\d,.]*\d ?%?")


def verdicts(reward: Grader, rows: list[Row]) -> list[Verdict]:
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return reward.score(Batch(columns["completion"], **columns))


def report(name: str, reward: Grader, rows: list[Row], published: str) -> None:
    scored = verdicts(reward, rows)
    differing = [one for one, row in zip(scored, rows, strict=True) if abs(one.reward - row[published]) > TOLERANCE]
    reasons = ", ".join(f"{count} {reason}" for reason, count in Counter(one.reason for one in differing).items())
    micros = cpu_seconds(lambda: verdicts(reward, rows), 3) / len(rows) * 1e6
    print_row(name, len(rows), f"{1 - len(differing) / len(rows):.1%}", reasons, f"{micros:.0f}")


def in_resized_pixels(row: Row) -> Row:
    """Move the gold to the image that Qwen2.5-VL sees, whose sides are multiples of 28."""
    sides = [round(side / 28) * 28 for side in row["img_size"]]
    if math.prod(sides) > QWEN_MAX_PIXELS:
        shrink = math.sqrt(math.prod(row["img_size"]) / QWEN_MAX_PIXELS)
        sides = [side / shrink // 28 * 28 for side in row["img_size"]]
    factors = [new / old for new, old in zip(sides, row["img_size"], strict=True)] * 2
    return row | {"bbox": [number * factor for number, factor in zip(row["bbox"], factors, strict=True)]}


def gives_one_point(row: Row) -> bool:
    answer = row["completion"].rpartition("<answer>")[2]
    return row["published_point"] is not None and len(set(PAIR.findall(answer))) <= 1


def main() -> None:
    folder = arguments(__doc__).parse_args().data
    refcoco, screenspot, molmo, docvqa, ocr = (
        rows_of(folder / f"vision_{name}.jsonl.gz") for name in ("refcoco", "screenspot", "molmo", "docvqa", "ocr")
    )
    print_header("Replies", "Rows", "Same value", "Our reasons where it differs", "µs a row")
    report("RefCOCO, one box", get_box_reward(), [row for row in refcoco if row["boxes"] == 1], "iou")

    for model in dict.fromkeys(row["model"] for row in screenspot):
        rows = [row for row in screenspot if row["model"] == model and gives_one_point(row)]
        reward = get_point_reward(1000 if rows[0]["scale"] == "thousandths" else None, "xyxy")
        rows = list(map(in_resized_pixels, rows)) if model == "qwen2.5-vl" else rows  # as that source did
        report(f"ScreenSpot, one point, {model}", reward, rows, "published")

    text = get_text_similarity_reward()
    for name, rows in ("DocVQA", docvqa), ("OCR", ocr):
        is_number = [any(map(NUMBER.fullmatch, row["answers"])) for row in rows]
        for kind, wanted in ("text", False), ("a number", True):
            if some := [row for row, one in zip(rows, is_number, strict=True) if one == wanted]:
                report(f"{name}, the gold is {kind}", text, some, "anls")

    right = [row for row in refcoco if row["model"] == "qwen2.5-vl-7b" and row["boxes"] and row["iou"] > 0.5]
    ours = sum(one.correct for one in verdicts(get_box_reward(), right))
    theirs = sum(row["published"] for row in right)
    print(f"\nOf the untuned 7B model's {len(right)} right first boxes, we accept {ours} and VLM-R1's reader {theirs}.")
    # These rows have no image sizes, so they only show whether a point is read.
    read = sum(
        one.correct for one in verdicts(get_point_reward(), [row | {"solution": [0, 0, 100, 100]} for row in molmo])
    )
    print(f"Of {sum('<point' in row['completion'] for row in molmo)} replies of Molmo with a point, {read} are read.")


if __name__ == "__main__":
    main()
