"""Writing citemem into the configuration of a host, and taking it out."""
