// Which way a caster's triangles face, worked out on the GPU. `shadows/volumes/silhouettes.py` explains the sums.
#include "volumes/volume.glsl"
#include <Chunk>

uniform sampler2DRect posed_positions;
uniform sampler2DRect pieces;  // Edges and triangles, as vertex numbers, and the vertices' positions at rest.

vec3 vertex_of(Caster caster, float number) {
#ifdef POSED
    return vec4(fetch(posed_positions, caster.first_posed + int(number)).xyz, 1.0) * caster.world_from_mesh;
#else
    return vec4(fetch(pieces, this_instance().first_position + int(number)).xyz, 1.0) * caster.world_from_mesh;
#endif
}

// A triangle seen edge on must get one answer from its cap and all three of its edges, or its volume would leak. So
// its corners always come in the order of their numbers.
float facing(vec3 first, vec3 second, vec3 third) {
    return dot(cross(second - first, third - first), light.xyz - first * light.w) > 0.0 ? 1.0 : -1.0;
}

// The facing of the triangle a, b, c, where a's number is below b's.
float facing_with(Caster caster, vec2 ends, vec3 a, vec3 b, float third) {
    vec3 c = vertex_of(caster, max(third, 0.0));
    bool first = third < ends.x, last = third > ends.y;
    float sorted = facing(first ? c : a, first ? a : last ? b : c, last ? c : b);
    return third < 0.0 ? 0.0 : first || last ? sorted : -sorted;
}

// Whether an edge of this chunk is extruded, and its ends in the order that winds its sides outwards.
bool silhouette_edge(Caster caster, int edge, out vec3 from, out vec3 to) {
    vec4 numbers = fetch(pieces, this_instance().first_piece + edge);
    vec3 a = vertex_of(caster, numbers.x), b = vertex_of(caster, numbers.y);
    float sum = facing_with(caster, numbers.xy, a, b, numbers.z) + facing_with(caster, numbers.xy, a, b, numbers.w);
    from = sum > 0.0 ? a : b;
    to = sum > 0.0 ? b : a;
    return sum != 0.0;
}
