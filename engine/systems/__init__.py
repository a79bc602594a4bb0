"""esper processors, one a file, which never import each other. The four shadow systems are here at the top."""
