"""Other agents' memory files: their layout, their entries and their templates."""
