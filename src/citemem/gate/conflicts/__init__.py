"""What a claim repeats, contradicts or ends among the facts that are known."""
