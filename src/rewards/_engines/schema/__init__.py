"""Validate a reply against a JSON schema.

- `stored` reads the schema from a data set's cell.
- `validator` compiles the schema without network access, and validates a text against it.
"""
