"""Files in, plain arrays out: no GL and no esper."""
