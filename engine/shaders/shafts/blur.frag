// Averages four rays' width along one axis, among those that end at like depths. Alpha holds the depth.
#include "shafts/depths.glsl"

uniform sampler2DRect source;
uniform ivec2 along;

out vec4 blurred;

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy), last = textureSize(source) - 1;
    float depth = TEXEL(source, here).a;
    vec4 sum = vec4(0.0);
    for (int i = -2; i <= 2; ++i) {
        ivec2 there = here + along * i;
        there += 4 * (ivec2(lessThan(there, ivec2(0))) - ivec2(greaterThan(there, last)));  // The same offset, on screen.
        vec4 ray = TEXEL(source, there);
        sum += vec4(ray.rgb, 1.0) * (likeness(depth, ray.a) * (abs(i) == 2 ? 0.5 : 1.0));
    }
    blurred = vec4(sum.rgb / sum.w, depth);
}
