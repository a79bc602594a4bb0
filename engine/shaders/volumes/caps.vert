// Each triangle, turned to face the light, as a near cap and, for z-fail, a far one.
#include "volumes/corner.glsl"
#include "volumes/silhouette.glsl"

uniform bool is_seen;

void main() {
    Chunk chunk = this_instance();
    Caster caster = caster_at(chunk.row);
    vec4 numbers = fetch(pieces, chunk.first_piece + gl_VertexID / CORNERS_EACH);  // In order; w is -1 if that reversed the triangle.
    vec3 a = vertex_of(caster, numbers.x), b = vertex_of(caster, numbers.y), c = vertex_of(caster, numbers.z);
    float faces = facing(a, b, c), outward = faces * numbers.w * caster.handedness;
    put_owner(caster);
    gl_Position = cap_corner(gl_VertexID % CORNERS_EACH, a, faces > 0.0 ? b : c, faces > 0.0 ? c : b, is_seen ? outward : 0.0, caster);
    if (outward == -float(chunk.casting_side)) gl_Position = NOWHERE;
}
