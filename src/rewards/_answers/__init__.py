"""Find what a reply commits to: an answer, or a program."""
