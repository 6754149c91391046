"""Code shared by the trainer adapters and the HTTP service.

- `mix` builds the weighted list of rewards from the file in `REWARDS_CONFIG`.
- `samples` converts a trainer's samples to a `Batch`.
- `queries` separates the response from the prompt when a trainer sends them as one text.
- `outcomes` converts verdicts to the plain numbers that trainers expect.
"""
