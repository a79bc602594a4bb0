"""Shadow maps: their fitting, their atlas, its cache and its draws."""
