"""Stands in for the vocabulary that nanobot would download to count tokens. A token is a byte."""


def cl100k_base():
    ranks = {bytes([byte]): byte for byte in range(256)}
    return {
        "name": "cl100k_base",
        "pat_str": r"\s|\S+",
        "mergeable_ranks": ranks,
        "special_tokens": {},
    }


ENCODING_CONSTRUCTORS = {"cl100k_base": cl100k_base}
