"""Ask a model whether an answer is the gold. Nothing here knows of trainers.

screening   answers that are refused without asking
prompt      what the judge is shown, and what its reply means
server      the requests
"""
