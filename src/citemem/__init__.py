"""Long-term memory for AI agents that a person can read, check, correct and undo."""
