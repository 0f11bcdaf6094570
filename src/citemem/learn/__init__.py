"""Compaction, Dream and its proposers."""
