"""What identity and closeness share."""
