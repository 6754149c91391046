"""Code shared by the trainer adapters and the HTTP service.

samples   builds the rewards in `REWARDS_CONFIG`, and scores a trainer's samples with them
queries   separates the response from the prompt when a trainer sends them as one text
"""
