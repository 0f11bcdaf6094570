"""The rules: where grammar alone shows that the user's words do not bear out a claim."""
