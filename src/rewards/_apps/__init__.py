"""What is built on the rewards.

audit      `check`, `score` and `probe`, with `files` to read and write tables
cli        the `rewards` command
server     the HTTP service
adapters   other trainers' samples and results
"""
