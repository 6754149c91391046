"""The tool calls in a reply. Nothing that a policy wrote is evaluated.

cursor     reads JSON values and Python's literals from a place in a text
forms      has a reader for each model family's format of a call
reading    finds the calls of a reply, and tells a broken attempt from none
"""
