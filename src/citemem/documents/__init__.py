"""The Markdown files and their Git mirror."""
