// Emits one corner of what an edge turns into: its sides and far cap, or its wedge.
#include "volumes/volume.glsl"

invariant gl_Position;  // Sides and caps are drawn by different programs, and must meet exactly.

#define VARYING out
#include "volumes/varyings.glsl"

void put_owner(Caster caster) {
#ifdef OWNER
    owner = caster.owner;
#endif
#ifdef INSPECT
    extruded = 1.0;
#endif
}

void put_edge_corner(int corner, vec3 a, vec3 b, Caster caster) {
    put_owner(caster);
#ifdef WEDGES
    edge_a = a - eye;
    edge_b = b - eye;
    gl_Position = wedge_corner(corner, a, b);
#else
    float far;
    gl_Position = side_corner(corner, a, b, caster, far);
#ifdef INSPECT
    extruded = far;
#endif
#endif
}
