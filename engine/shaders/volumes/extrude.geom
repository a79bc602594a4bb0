// Extrudes silhouette edges.
#include "volumes/corner.glsl"

layout(points) in;
invariant in vec4 from_and_multiplicity[];
invariant in vec4 to_and_row[];

#ifdef WEDGES
layout(triangle_strip, max_vertices = 48) out;
#else
layout(triangle_strip, max_vertices = 14) out;
#endif

void main() {
    vec3 a = from_and_multiplicity[0].xyz, b = to_and_row[0].xyz;
    for (int copy = 0; copy < int(from_and_multiplicity[0].w); ++copy) {
        Caster caster = caster_at(to_and_row[0].w);
        #define EMIT(corner) put_edge_corner(corner, a, b, caster); EmitVertex()
#ifdef WEDGES
        for (int corner = 0; corner < CORNERS_EACH; ++corner) {
            EMIT(corner);
            if (corner % 3 == 2) EndPrimitive();
        }
#else
        // The very triangles of the other extrusions, corner for corner. A driver may still round them otherwise.
        EMIT(0); EMIT(1); EMIT(2); EMIT(5);
        EndPrimitive();
#if CORNERS_EACH > 6
        EMIT(6); EMIT(7); EMIT(8);
        EndPrimitive();
#endif
#endif
    }
}
