// For a model of one colour with flat faces, all that the surface buffer holds but depth is the same across a
// triangle. Packing it here leaves the pixels nothing to do.
#include "common/frame.glsl"
#include "common/packing.glsl"
#include "common/vertex.glsl"

layout(location = 5) in mat3x4 world_from_mesh;  // As in model.vert.
#ifdef OWN_MATERIAL
layout(location = 8) in vec4 material_color;
layout(location = 10) in vec4 material_finish;
#else
uniform vec4 material_color;
uniform vec4 material_finish;
#endif

invariant gl_Position;

out float depth;
flat out uvec3 words;

void main() {
    vec3 world = mesh_position(0.0) * world_from_mesh;
    gl_Position = clip_from_world * vec4(world, 1.0);
    depth = dot(world - eye, forward);
    uint normal = packed_normal(turned_normal(mesh_normal(0.0), 0.0, world_from_mesh).xyz + 1e-12, 0.0);
    uint roughness = uint(max(material_finish.y, 0.01) * 255.0 + 0.5);
    words = uvec3(normal, normal | roughness << 24, packed_color(material_color.rgb, material_finish.x));
}
