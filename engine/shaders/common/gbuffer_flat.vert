// For a model of one colour with flat faces, all that the G-buffer holds but depth is the same across a
// triangle. Packing it here leaves a software driver's pixels nothing to do.
#include "common/frame.glsl"
#include "common/packing.glsl"
#include "common/vertex.glsl"
#include <ModelInstance>

uniform vec4 material_texels[MATERIALFACTORS_TEXELS];

invariant gl_Position;

out float depth;
flat out vec3 words;

void main() {
    ModelInstance model = this_instance();
#ifndef OWN_MATERIAL
    model.material = unpack_MaterialFactors(material_texels);
#endif
    vec3 world = mesh_position(0) * model.world_from_mesh;
    gl_Position = clip_from_world * vec4(world, 1.0);
    depth = dot(world - eye, forward);
    vec2 lean = vec2(0.0);
    vec3 normal = turned_normal(mesh_normal(0), model.world_from_mesh, 0.0, lean) + 1e-12;
    words = words_of(PackedSurface(normal, lean, normal, model.material.color.rgb, model.material.metallic, model.material.roughness));
}
