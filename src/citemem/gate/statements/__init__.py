"""What a user's turn says that is worth keeping, and how it bears on what is known."""
