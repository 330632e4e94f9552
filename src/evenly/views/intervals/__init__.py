"""Views of values that have an order: intervals, tails, location and spread."""
