"""Shadow volumes: which casters matter, their silhouettes, their cache and their draws."""
