// For a model of one colour with flat faces, all that the G-buffer holds but depth is the same across a
// triangle. Packing it here leaves a software driver's pixels nothing to do.
#include "common/frame.glsl"
#include "common/packing.glsl"
#include "common/vertex.glsl"
#include <ModelInstance>

uniform vec4 material_texels[MATERIALFACTORS_TEXELS];

invariant gl_Position;

out float depth;
flat out uvec3 words;

void main() {
    ModelInstance model = this_instance();
#ifndef OWN_MATERIAL
    model.material = unpack_MaterialFactors(material_texels);
#endif
    vec3 world = mesh_position(0) * model.world_from_mesh;
    gl_Position = clip_from_world * vec4(world, 1.0);
    depth = dot(world - eye, forward);
    uint normal = packed_normal(turned_normal(mesh_normal(0), 0.0, model.world_from_mesh).xyz + 1e-12, 0.0);
    uint roughness = uint(max(model.material.roughness, 0.01) * 255.0 + 0.5);
    words = uvec3(normal, normal | roughness << 24, packed_color(model.material.color.rgb, model.material.metallic));
}
