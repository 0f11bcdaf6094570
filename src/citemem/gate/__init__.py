"""What may enter memory."""
