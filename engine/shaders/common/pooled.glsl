// Finds the instance of a mesh that is drawn from a pool.
#include "common/table.glsl"

#ifdef POOLED
layout(location = 5) in float mesh_slot;
uniform sampler2DRect instance_table;
uniform int instance_offset;

int instance_texel() {
    return int(fetch(instance_table, int(mesh_slot)).x) + instance_offset;
}
#endif
