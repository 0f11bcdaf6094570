"""Putting memory right: undo, clear, reinterpret and verify."""
