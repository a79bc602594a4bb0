// Casters as a light sees them. Each instance is one caster in one view, so that a draw fills many tiles at once.
#include "common/vertex.glsl"
#include <CasterInstance>

#if defined(CUTOUT) || defined(BLEND) || defined(TINT)
out vec4 uvs;
out vec4 color;
flat out vec2 cutoff_and_transmission;
#endif
#ifdef TINT
out float linear_depth;
out vec2 z_and_w;
#endif
#ifdef OWNER
flat out float owner;
#endif

void main() {
    CasterInstance caster = this_instance();
    vec4 clip = mesh_position(caster.first_posed) * caster.tile_from_mesh;
    gl_ClipDistance[0] = clip.w + clip.x;
    gl_ClipDistance[1] = clip.w - clip.x;
    gl_ClipDistance[2] = clip.w + clip.y;
    gl_ClipDistance[3] = clip.w - clip.y;
    gl_Position = vec4(clip.xy * caster.tile.xy + caster.tile.zw * clip.w, clip.zw);
#if defined(CUTOUT) || defined(BLEND) || defined(TINT)
    uvs = MESH_UVS;
    color = caster.color * MESH_COLOR;
    cutoff_and_transmission = vec2(caster.alpha_cutoff, caster.transmission);
#endif
#ifdef TINT
    linear_depth = caster.lamp_range > 0.0 ? clip.w / caster.lamp_range : 0.5 + 0.5 * clip.z;
    z_and_w = clip.zw;
#endif
#ifdef OWNER
    owner = caster.owner;
#endif
}
