"""Removing a fact, a session or a piece of text from everything that citemem owns."""
