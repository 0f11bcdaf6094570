"""A chat with memory, apart from any terminal, so that a bot can drive it too."""
