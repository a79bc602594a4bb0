// One point for each edge, for extrude.geom to extrude or drop.
#include "volumes/silhouette.glsl"

invariant out vec4 from_and_is_extruded;
invariant out vec4 to_and_row;

void main() {
    vec3 a, b;
    bool is_extruded = silhouette_edge(caster_at(this_instance().row), gl_VertexID, a, b);
    from_and_is_extruded = vec4(a, is_extruded);
    to_and_row = vec4(b, this_instance().row);
    gl_Position = NOWHERE;
}
