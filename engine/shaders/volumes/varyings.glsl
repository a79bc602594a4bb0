#ifdef OWNER
flat VARYING float owner;
#endif
#ifdef INSPECT
VARYING float extruded;
#endif
#ifdef WEDGES
flat VARYING vec3 edge_a;  // From the eye.
flat VARYING vec3 edge_b;
#endif
