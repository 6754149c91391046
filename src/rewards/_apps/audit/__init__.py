"""The machinery of `rewards.audit`."""
