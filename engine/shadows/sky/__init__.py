"""The sky's shadows: how much of its light reaches each place, bounces included."""
