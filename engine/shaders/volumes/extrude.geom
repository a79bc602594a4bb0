// Extrudes silhouette edges.
#include "volumes/corner.glsl"

layout(points) in;
invariant in vec4 from_and_is_extruded[];
invariant in vec4 to_and_row[];

#ifdef WEDGES
layout(triangle_strip, max_vertices = 24) out;
#else
layout(triangle_strip, max_vertices = 7) out;
#endif

#define EMIT(corner) put_edge_corner(corner, a, b, caster); EmitVertex()

void main() {
    if (from_and_is_extruded[0].w == 0.0) return;
    vec3 a = from_and_is_extruded[0].xyz, b = to_and_row[0].xyz;
    Caster caster = caster_at(to_and_row[0].w);
#ifdef WEDGES
    const int CORNERS[] = int[](TRIANGLES);
    for (int i = 0; i < CORNERS.length(); ++i) {
        EMIT(CORNERS[i]);
        if (i % 3 == 2) EndPrimitive();
    }
#else
    // The very triangles of the other extrusions, corner for corner. A driver may still round them otherwise.
    EMIT(0); EMIT(1); EMIT(2); EMIT(3);
    EndPrimitive();
#if CORNERS_EACH > 4
    EMIT(3); EMIT(1); EMIT(4);
    EndPrimitive();
#endif
#endif
}
