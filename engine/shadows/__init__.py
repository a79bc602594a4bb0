"""Shadow settings and the maths behind each technique: numpy only, with no GL and no esper."""
