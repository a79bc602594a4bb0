// Every edge has a quad of no area, which opens if the edge is on the silhouette. An edge that may count twice has two.
#include "volumes/corner.glsl"
#include "volumes/silhouette.glsl"

void main() {
    int copies = casting_side == 0 ? 2 : 1;
    int quad = gl_VertexID / CORNERS_EACH;
    Caster caster = caster_at(caster_row);
    vec3 a, b;
    int multiplicity = silhouette_edge(caster, quad / copies, a, b);
    put_edge_corner(gl_VertexID % CORNERS_EACH, a, b, caster);
    if (quad % copies >= multiplicity) gl_Position = NOWHERE;
}
