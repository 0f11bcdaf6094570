"""Connections and migrations: the only package that knows which database it is."""
