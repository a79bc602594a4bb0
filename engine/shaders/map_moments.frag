// Turns each two by two depths of a tile into a mean and a mean square.
#include "moments.glsl"

uniform sampler2D atlas_depths;
uniform float near_over_far;  // 0 for a sun, whose depths are linear already.
uniform bool exponential;

out vec2 moments;

float depth_at(ivec2 texel) {
    float stored = texelFetch(atlas_depths, texel, 0).r;
    return warped(near_over_far > 0.0 ? near_over_far / max(1.0 - stored, 1e-7) : stored, exponential).x;
}

void main() {
    ivec2 at = 2 * ivec2(gl_FragCoord.xy);
    vec4 depths = vec4(depth_at(at), depth_at(at + ivec2(1, 0)), depth_at(at + ivec2(0, 1)), depth_at(at + 1));
    // A texel stands for a small sloping patch, which has a variance of its own. The lesser of the two differences
    // is taken, so that the edge of a caster is not mistaken for a slope.
    vec2 slope = min(abs(depths.yz - depths.xx), abs(depths.ww - depths.zy));
    moments = vec2(dot(depths, vec4(0.25)), dot(depths, depths * 0.25) + dot(slope, slope) / 12.0);
}
