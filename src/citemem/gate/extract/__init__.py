"""Reading a user's turn: which words are meant, and which of them last."""
