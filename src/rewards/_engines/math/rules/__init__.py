"""One module for each family of values, saying when two of them are the same answer."""
