"""The shadow techniques. Each folder holds one's maths, records, cache and draws."""
