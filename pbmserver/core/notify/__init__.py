"""Wording mail from templates, and putting it in the outbox."""
