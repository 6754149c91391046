"""Validate a reply against a JSON schema. It knows nothing of trainers.

stored       the schema in a cell, however a data set stores it
validator    compiles it, offline, and gives the reason for a text
"""
