"""The logic of each family, one package for each. An engine compares a reply with a reference."""
