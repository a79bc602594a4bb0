// What one sample of a pixel gets from the four rays around it: most from those that end at its own depth.
#include "shafts/depths.glsl"

uniform sampler2DRect source;
uniform int sample_number;
uniform float gain;

out vec4 picture;

void main() {
    float depth = ray_depth(ivec2(gl_FragCoord.xy), sample_number);
    if (depth == 0.0) discard;
    vec2 place = 0.5 * gl_FragCoord.xy - 0.5, part = fract(place);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; ++i) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec4 ray = TEXEL(source, clamp(ivec2(floor(place)) + corner, ivec2(0), textureSize(source) - 1));
        vec2 weights = mix(1.0 - part, part, vec2(corner));
        sum += vec4(ray.rgb, 1.0) * (weights.x * weights.y * likeness(depth, ray.a));
    }
    picture = vec4(min(sum.rgb / sum.w, 0.05 * BRIGHTEST) * gain, 0.0);
}
