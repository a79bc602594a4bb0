// Morphs, skins and displaces every instance of one mesh: a vertex to a texel. The picture, the maps and the volumes
// all read it.
#include <Deformer>
#include <SkinningJob>

uniform sampler2DRect rest_table;  // For each vertex: position and u, normal and v, colour, joints and weights, morphs.
uniform sampler2DRect pose_table;  // Three rows for each joint, and then each morph's weight.
uniform sampler2DRect instance_table;
uniform vec4 job_texels[SKINNINGJOB_TEXELS];

layout(location = 0) out vec4 posed_position;
layout(location = 1) out vec4 posed_normal;

mat3 cofactors_of(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

#ifdef DISPLACES
#include "common/displacement.glsl"
#endif

void main() {
    SkinningJob job = unpack_SkinningJob(job_texels);
    int index = (int(gl_FragCoord.y) - job.first_row) * TABLE_WIDTH + int(gl_FragCoord.x);
    int rest = index % job.vertex_count * (3 + 2 * (job.joint_sets + job.morph_count));
    int instance = job.first_deformer + min(index / job.vertex_count, job.deformer_count - 1);
    Deformer deformer = fetch_Deformer(instance_table, instance * DEFORMER_TEXELS);
    vec4 position_u = fetch(rest_table, rest), normal_v = fetch(rest_table, rest + 1);
    vec3 position = position_u.xyz, normal = normal_v.xyz;

    for (int morph = 0; morph < (deformer.first_weight < 0 ? 0 : job.morph_count); ++morph) {
        float weight = fetch(pose_table, deformer.first_weight + morph).x;
        int offsets = rest + 3 + 2 * (job.joint_sets + morph);
        position += weight * fetch(rest_table, offsets).xyz;
        normal += weight * fetch(rest_table, offsets + 1).xyz;
    }
    int sets = deformer.first_joint < 0 ? 0 : job.joint_sets;
    mat3x4 rows = mat3x4(sets == 0 ? 1.0 : 0.0);
    for (int set = 0; set < sets; ++set) {
        vec4 joints = fetch(rest_table, rest + 3 + 2 * set), weights = fetch(rest_table, rest + 4 + 2 * set);
        for (int i = 0; i < 4; ++i) {
            int at = deformer.first_joint + 3 * int(joints[i]);
            rows += weights[i] * mat3x4(fetch(pose_table, at), fetch(pose_table, at + 1), fetch(pose_table, at + 2));
        }
    }
    position = vec4(position, 1.0) * rows;
    normal *= cofactors_of(mat3(rows));
#ifdef DISPLACES
    apply_displacement(deformer, job.max_displacement, position_u.xyz, vec2(position_u.w, normal_v.w), fetch(rest_table, rest + 2), position, normal);
#endif
    posed_position = vec4(position, 1.0);
    posed_normal = vec4(normal, 0.0);
}
