// Extrudes the edges, or places the caps, that the CPU found. `FoundPieces` says what their texels hold.
#include "volumes/corner.glsl"

uniform sampler2DRect pieces;

void main() {
#ifdef CAPS
    int first = gl_VertexID / CORNERS_EACH * 3;
#else
    int first = gl_VertexID / CORNERS_EACH * 2;
#endif
    vec4 head = fetch(pieces, first), second = fetch(pieces, first + 1);
    Caster caster = caster_at(head.w);
    vec3 a = vec4(head.xyz, 1.0) * caster.world_from_mesh;
    vec3 b = vec4(second.xyz, 1.0) * caster.world_from_mesh;
#ifdef CAPS
    vec3 c = vec4(fetch(pieces, first + 2).xyz, 1.0) * caster.world_from_mesh;
    put_owner(caster);
    gl_Position = cap_corner(gl_VertexID % CORNERS_EACH, a, b, c, second.w, caster);
#else
    put_edge_corner(gl_VertexID % CORNERS_EACH, a, b, caster);
#endif
}
