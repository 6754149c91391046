"""Run a reply's query and the gold on SQLite, and compare their rows. It knows nothing of trainers.

text         reads a query's outline
find         finds the query in a reply
jobs         what the parent and a worker send each other, and the limits
files        finds a database by its `db_id`
runner       in the parent: runs each distinct job once, in workers that can be killed
worker       in a worker: runs a gold, or grades a query against a gold's result, within a limit on CPU time
database     a confined connection, which may hide half of each table's rows
results      compares results through their digests
"""
