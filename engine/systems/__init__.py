"""esper processors, one a file. They never import each other."""
