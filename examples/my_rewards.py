"""A reward of one's own, which `rewards.yaml` names by its dotted path."""


def few_lines(completions, max_lines=10, **kwargs):
    """1.0 for a reply of at most `max_lines` lines."""
    return [float(len(messages[-1]["content"].splitlines()) <= max_lines) for messages in completions]
