"""Parse a maths answer and compare it with a gold answer. This package does not depend on any trainer.

`grade` takes a batch through these steps, and caches the verdicts:

1. `gold` finds the answer in a data set's gold, and `candidates` helps to find the one in a reply.
2. `reading` turns each text into one of the types in `values`. It uses `tokens`, and the grammar in `parse_answer`,
   `parse_expression` and `statements`. Most new notation is one entry in `notation`, `units` or `vocabulary`.
3. `reduce` brings a chain of equalities to one value without seeing the gold. `estimates` checks a sum or an integral
   in such a chain.
4. `decide` gives the reason. `compare` has a rule for each type of value, and ends in `ranges` or `scalars`. Functions
   are compared by `sampling`, first in floating point (`rough`) and then with the `calculator`. A gold with a sum or
   an integral goes to the `algebra` worker.
5. After a mismatch, `rereading` tries the second meaning of ambiguous notation.
6. `in_context` revises the verdict with what `question` extracts. `restating` rejects a copy of the question, and
   `finished` rejects arithmetic that is left undone. Both use `forms` to measure the work that is left.
"""
