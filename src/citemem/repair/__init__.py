"""Putting memory right: undo, erase, clear, reinterpret and verify."""
