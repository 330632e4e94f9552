"""Domains as the command spells them: in text, or in a file of labels."""
