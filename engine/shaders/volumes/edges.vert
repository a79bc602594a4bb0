// One point for each edge, for extrude.geom to extrude or drop.
#include "volumes/silhouette.glsl"

invariant out vec4 from_and_multiplicity;
invariant out vec4 to_and_row;

void main() {
    vec3 a, b;
    int multiplicity = silhouette_edge(caster_at(this_instance().row), gl_VertexID, a, b);
    from_and_multiplicity = vec4(a, multiplicity);
    to_and_row = vec4(b, this_instance().row);
    gl_Position = NOWHERE;
}
