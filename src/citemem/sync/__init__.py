"""One profile on several computers, kept in step through a folder. docs/sync.md has the design."""
