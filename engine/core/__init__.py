"""What everything else stands on: errors, checks and watched fields."""
