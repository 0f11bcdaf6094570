"""Sessions, turns and summaries."""
