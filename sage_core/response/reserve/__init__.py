"""When to draw on the strategic reserve, and when to refill it."""
