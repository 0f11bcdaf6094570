"""Whether the user's own words support a claim."""
