// Casters as a light sees them. Each instance is one caster in one view, so that a draw fills many tiles at once.
#include "common/vertex.glsl"
#include <CasterInstance>

#define VARYING out
#include "maps/varyings.glsl"

void main() {
    CasterInstance caster = this_instance();
    vec4 clip = mesh_position(caster.first_posed) * caster.tile_from_mesh;
    gl_ClipDistance[0] = clip.w + clip.x;
    gl_ClipDistance[1] = clip.w - clip.x;
    gl_ClipDistance[2] = clip.w + clip.y;
    gl_ClipDistance[3] = clip.w - clip.y;
    gl_Position = vec4(clip.xy * caster.tile.xy + caster.tile.zw * clip.w, clip.zw);
#ifdef SEE_THROUGH
    uvs = MESH_UVS;
    phase = dither_phase(caster.phase);
#endif
#ifdef COLOR_MAP
    color_uv = PLACE(color_map, MESH_UVS);
#endif
#ifdef HANDS_ON_MATERIAL
    MATERIAL = CasterMaterial(caster.color, caster.alpha_cutoff, caster.transmission);
    tint = MESH_COLOR;
#endif
#ifdef PAINTS
    world_position = mesh_position(caster.first_posed) * caster.world_from_mesh;
    vec2 lean;
    world_normal = turned_normal(mesh_normal(caster.first_posed), caster.world_from_mesh, 0.0, lean);
#endif
#ifdef TINT
    linear_depth = caster.lamp_range > 0.0 ? clip.w / caster.lamp_range : 0.5 + 0.5 * clip.z;
    pane_depth = caster.pane_depth * (caster.lamp_range > 0.0 ? linear_depth : 1.0);
    z_and_w = clip.zw;
#endif
#ifdef OWNER
    owner = caster.owner;
#endif
}
