// Turns each two by two depths of a tile into a mean, a mean square, and the share that holds a caster at all. Empty
// texels add to none, or their far depth would swamp the rest and shrink shadows on receivers that do not cast.
#include "maps/moments.glsl"
#include "common/table.glsl"

uniform sampler2DRect atlas_depths;
uniform float near_over_far;  // 0 for a sun, whose depths are linear already.
uniform bool exponential;

out vec4 moments;

vec2 depth_at(ivec2 texel) {
    float stored = TEXEL(atlas_depths, texel).r;
    float depth = near_over_far > 0.0 ? near_over_far / max(1.0 - stored, 1e-7) : stored;
    return stored < 1.0 ? vec2(warped(depth, exponential).x, 1.0) : vec2(0.0);
}

void main() {
    ivec2 at = 2 * ivec2(gl_FragCoord.xy);
    mat2x4 texels = transpose(mat4x2(depth_at(at), depth_at(at + ivec2(1, 0)), depth_at(at + ivec2(0, 1)), depth_at(at + 1)));
    vec4 depths = texels[0];
    float covered = dot(texels[1], vec4(0.25));
    // A texel stands for a small sloping patch, which has a variance of its own. The lesser of the two differences
    // is taken, so that the edge of a caster is not mistaken for a slope.
    vec2 slope = min(abs(depths.yz - depths.xx), abs(depths.ww - depths.zy)) * floor(covered);
    moments = vec4(dot(depths, vec4(0.25)), dot(depths, depths * 0.25) + dot(slope, slope) / 12.0, covered, 0.0);
}
