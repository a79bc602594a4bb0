// Morphs and skins every instance of one mesh: a vertex to a texel. The picture, the maps and the volumes all read it.
#include "common/table.glsl"

uniform sampler2DRect rest_table;  // For each vertex: position, normal, then joints and weights, then each morph's two.
uniform sampler2DRect pose_table;  // For each instance: three rows for each joint, then a weight for each morph.
uniform int first_texel;
uniform int vertex_count;
uniform int joint_sets;
uniform int joint_count;
uniform int morph_count;

layout(location = 0) out vec4 posed_position;
layout(location = 1) out vec4 posed_normal;

void main() {
    int index = int(gl_FragCoord.y) * TABLE_WIDTH + int(gl_FragCoord.x) - first_texel;
    int rest = index % vertex_count * 2 * (1 + joint_sets + morph_count);
    int pose = index / vertex_count * (3 * joint_count + morph_count);
    vec3 position = fetch(rest_table, rest).xyz, normal = fetch(rest_table, rest + 1).xyz;

    for (int morph = 0; morph < morph_count; ++morph) {
        float weight = fetch(pose_table, pose + 3 * joint_count + morph).x;
        int offsets = rest + 2 * (1 + joint_sets + morph);
        position += weight * fetch(rest_table, offsets).xyz;
        normal += weight * fetch(rest_table, offsets + 1).xyz;
    }
    mat3x4 rows = mat3x4(joint_sets == 0 ? 1.0 : 0.0);
    for (int set = 0; set < joint_sets; ++set) {
        vec4 joints = fetch(rest_table, rest + 2 + 2 * set), weights = fetch(rest_table, rest + 3 + 2 * set);
        for (int i = 0; i < 4; ++i) {
            int at = pose + 3 * int(joints[i]);
            rows += weights[i] * mat3x4(fetch(pose_table, at), fetch(pose_table, at + 1), fetch(pose_table, at + 2));
        }
    }
    mat3 linear = mat3(rows);
    posed_position = vec4(vec4(position, 1.0) * rows, 1.0);
    posed_normal = vec4(normal * mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1])), 0.0);
}
