"""Reading other programs' conversations and memory files."""
