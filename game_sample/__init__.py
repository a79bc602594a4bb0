"""Moonlit Keep, a stealth game in which shadows are the rules, and a courtyard that shows every technique."""
