"""One reader for each format of conversation."""
