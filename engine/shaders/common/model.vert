// Models as the eye sees them: for the depth pass, and for shading.
#include "common/frame.glsl"
#include "common/vertex.glsl"
#include <ModelInstance>
#include <Dither>

invariant gl_Position;

#define VARYING out
#include "common/model_varyings.glsl"

void main() {
    ModelInstance model = this_instance();
    vec3 world = mesh_position(model.first_posed) * model.world_from_mesh;
    gl_Position = clip_from_world * vec4(world, 1.0);
#ifndef DEPTH_ONLY
    position = world - eye;
    view_depth = dot(position, forward);
#endif
#ifdef NORMALS
    vec2 lean;
    smooth_normal = turned_normal(mesh_normal(model.first_posed), model.world_from_mesh, rest_normal.w, lean);
#endif
#ifdef LEANS
    facet_lean = lean;
#endif
#ifdef TEXTURED
    uvs = MESH_UVS;
#endif
#ifdef COLOR_MAP
    color_uv = PLACE(color_map, MESH_UVS);
#endif
#ifdef COLORS
    tint = vertex_color;
#endif
#ifdef OWN_MATERIAL
    own_material = model.material;
#endif
#ifdef BY_SIDES
    only_side = model.only_side;
#endif
#ifdef CUTOUT
    phase = dither_phase(dot(transpose(model.world_from_mesh)[3] + (eye_in_world - eye), PHASE_A_UNIT));
#endif
#ifdef OWNER
    owner = model.owner;
    proxy_margin = model.proxy_margin;
#endif
}
