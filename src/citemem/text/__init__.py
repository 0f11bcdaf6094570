"""Plain functions on text, which know nothing of the store."""
