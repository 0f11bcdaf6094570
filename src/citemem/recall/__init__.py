"""Indexes, ranking and the block for a prompt."""
