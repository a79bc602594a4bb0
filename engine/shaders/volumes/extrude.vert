// Every edge has a quad of no area, which opens if the edge is on the silhouette.
#include "volumes/corner.glsl"
#include "volumes/silhouette.glsl"

void main() {
    Caster caster = caster_at(this_instance().row);
    vec3 a, b;
    bool is_extruded = silhouette_edge(caster, gl_VertexID / CORNERS_EACH, a, b);
    put_edge_corner(gl_VertexID % CORNERS_EACH, a, b, caster);
    if (!is_extruded) gl_Position = NOWHERE;
}
