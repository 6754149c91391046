"""Tool calls and JSON schemas: agreement with each reference, speed beside it, and degenerate replies."""

import gc
import importlib.util
import json
import sys
import time
import types
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jsonschema
import referencing
from common import BATCH_SIZE, Row, arguments, files, print_header, print_row, rows_of, seconds

from rewards import Batch, Grader, Verdict, get_json_schema_reward, get_tool_call_reward, read_reply
from rewards._engines.schema.validator import compiled
from rewards._engines.tools.gold import read_gold
from rewards._engines.tools.signatures import read_signatures

CALLS, SCHEMA = get_tool_call_reward(), get_json_schema_reward()
GROUP = 8
FILLERS = [
    *["<tool_call>", "<tool_call>a</tool_call>", "<function=a><parameter=b>", "[TOOL_CALLS]", "to=functions."],
    *[
        "[",
        "{",
        "(",
        '"',
        "'",
        "\\",
        "`",
        " ",
        "a",
        "a(",
        "a()",
        "a{}",
        "1",
        "1,",
        "[],",
        "{},",
        "True,",
        "'a',",
        "a.-",
    ],
    *['"a",', '{"a":', '{"name":"a","arguments":{"a":True}}', "<", "assistant", "[ a( "],
]
FRAMES = [
    ("", ""),
    ("analysis", ""),
    ("[", "1]"),
    ('"', '"'),
    ("[add(a=[", "])]"),
    ("[add(a='", "')]"),
    ('<tool_call>{"name": "add", "arguments": {"a": [', "True]}}</tool_call>"),
    ("<function=add><parameter=a>[", "]</parameter></function>"),
]
TREE = {
    "anyOf": [{"type": "number"}, {"type": "string", "pattern": "^(a+)+$", "format": "regex"}]
    + [{"type": "array", "items": {"$ref": "#"}, "uniqueItems": True, "minItems": count} for count in (4, 3, 2, 1)]
}


def score(reward: Grader, rows: Sequence[Row], *columns: str) -> list[Verdict]:
    parts = (rows[start : start + BATCH_SIZE] for start in range(0, len(rows), BATCH_SIZE))
    batches = (Batch([r["completion"] for r in part], **{c: [r[c] for r in part] for c in columns}) for part in parts)
    return [verdict for batch in batches for verdict in reward.score(batch)]


def agreement(name: str, rows: Sequence[Row], verdicts: Sequence[Verdict], show: bool) -> None:
    counts = Counter((row["valid"], verdict.reward == 1) for row, verdict in zip(rows, verdicts, strict=True))
    totals = {valid: counts[valid, True] + counts[valid, False] for valid in (True, False)}
    shares = [f"{counts[v, True]:,} of {total:,} ({counts[v, True] / total:.1%})" for v, total in totals.items()]
    print_row(name, *shares, sum(verdict.reward is None for verdict in verdicts))
    for row, verdict in zip(rows, verdicts, strict=True) if show else ():
        if row["valid"] != verdict.reward:
            print("  ", row["id"], row["valid"], verdict, repr(row["completion"])[-300:])


def bfcls_verdict() -> Callable[[Row], bool]:
    """Its table of models imports every provider's client, and the checker needs only one flag from it."""
    flags = {str(flag): types.SimpleNamespace(underscore_to_dot=flag) for flag in (False, True)}
    sys.modules["bfcl_eval.constants.model_config"] = types.SimpleNamespace(MODEL_CONFIG_MAPPING=flags)
    from bfcl_eval.constants.enums import Language
    from bfcl_eval.eval_checker.ast_eval.ast_checker import ast_checker
    from bfcl_eval.model_handler.utils import default_decode_ast_prompting

    def verdict(row: Row) -> bool:
        if row["format"] == "pythonic":
            calls = default_decode_ast_prompting(row["completion"])
        else:
            stored = [call["function"] for call in row["completion"]["tool_calls"]]
            calls = [{call["name"]: json.loads(call["arguments"])} for call in stored]
        gold, model = row["ground_truth"], str(row["underscore_names"])
        return ast_checker(row["function"], calls, gold, Language.PYTHON, row["category"], model)["valid"]

    return verdict


def jsonschemas_verdicts(rows: Sequence[Row]) -> list[bool]:
    """It builds one validator for each run of rows with the same schema, and does not check the schema itself."""
    verdicts, schema, validator = [], None, None
    for row in rows:
        if row["schema"] is not schema:
            kind = jsonschema.validators.validator_for(schema := row["schema"])
            validator = kind(schema, registry=referencing.Registry(), format_checker=kind.FORMAT_CHECKER)
        verdicts.append(validator.is_valid(json.loads(row["completion"])))
    return verdicts


def race(name: str, rows: Sequence[Row], theirs: Callable[[Sequence[Row]], Any], reward: Grader, *columns: str) -> None:
    def ours(some: Sequence[Row]) -> None:
        for cache in (read_gold, read_signatures, compiled):
            cache.cache_clear()
        score(reward, some, *columns)

    for count in (1, GROUP):
        some = [row for row in rows for _ in range(count)]
        runs = [[seconds(partial(side, some), clock=time.process_time) for side in (theirs, ours)] for _ in range(11)]
        times = [min(each) / len(some) * 1e6 for each in zip(*runs, strict=True)]
        print_row(name, count, *(f"{each:.0f}" for each in times), f"{times[0] / times[1]:.2f}")


def stalls() -> None:
    """Just under the limit on length is where the most is read."""
    print_header("Degenerate replies", "Characters", "Texts", "Slowest, ms")
    no_call = {"answers": [[]], "tools": [[{"name": "add"}]]}
    references = {CALLS: [{"answers": [[{"add": {"a": ["a", [1]]}}] * 4]}, no_call], SCHEMA: [{"schema": [TREE]}]}
    for reward, rows in references.items():
        for size in (199_900, 1_000_000):
            texts = [start + filler * (size // len(filler)) + end for filler in FILLERS for start, end in FRAMES]
            texts.append("[" * 60 + "null" + "]" * 60)
            batches = (Batch([text], **row) for text in texts for row in rows)
            slowest = max(seconds(partial(reward.score, batch), clock=time.process_time) for batch in batches)
            print_row(reward.__name__, f"{size:,}", len(texts), f"{slowest * 1000:.0f}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    bfcl, toolrl, xlam, schemas = (
        rows_of(files(options.data, name)[name]) for name in ("bfcl", "toolrl", "xlam", "json_schema")
    )
    for row in toolrl:  # where the gold is no call, the edit that makes none is right too
        row["valid"] = row["edit"] in ("same", "reversed" if "<tool_call>" in row["ground_truth"] else "no_call")
    xlam = [row | {"valid": row["published"] == 1} for row in xlam]
    schemas = [row | {"completion": json.dumps(row["instance"])} for row in schemas]
    said = [row for row in bfcl if (reply := read_reply(row["completion"])).text.strip() or reply.tool_calls]

    print_header("File", "Valid rows accepted", "Invalid rows accepted", "None")
    agreement("bfcl", bfcl, score(CALLS, bfcl, "ground_truth", "function"), False)
    agreement("bfcl, without empty replies", said, score(CALLS, said, "ground_truth", "function"), options.show)
    agreement("toolrl", toolrl, score(CALLS, toolrl, "ground_truth"), options.show)
    agreement("xlam", xlam, score(CALLS, xlam, "answers", "tools"), options.show)
    agreement("json_schema", schemas, score(SCHEMA, schemas, "schema"), options.show)

    gc.freeze()  # or whichever side allocates would accept for walking the data sets
    print_header("Reference", "Replies to a problem", "Its µs a row", "Ours", "× the reference")
    if importlib.util.find_spec("bfcl_eval"):
        verdict = bfcls_verdict()
        # Only replies made of literals, since its decoder would pass anything else to `eval`.
        plain = [
            r for r in bfcl if r["ground_truth"] and r["n_calls"] and not read_reply(r["completion"]).tool_calls.fault
        ]
        for form in ("pythonic", "message"):
            rows = list({row["id"].partition("/")[0]: row for row in plain if row["format"] == form}.values())
            assert all(verdict(row) == row["valid"] for row in rows)
            race(f"bfcl-eval, {form}", rows, lambda some: list(map(verdict, some)), CALLS, "ground_truth", "function")
    rows = list({row["id"].partition("/")[0]: row for row in schemas}.values())
    race("jsonschema", rows, jsonschemas_verdicts, SCHEMA, "schema")
    stalls()


if __name__ == "__main__":
    main()
