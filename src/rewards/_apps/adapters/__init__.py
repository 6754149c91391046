"""What the trainers' adapters and the service share.

mix        the weighted list that `REWARDS_CONFIG` names
samples    a `Batch` from a trainer's samples
queries    the response in a text that also holds the prompt
outcomes   a plain number for each row, and whether the row is right
"""
