// Averages samples of linear light, each weighted as the tone map will dim it. Or else one bright sample would fill
// its whole pixel, and edges against bright things would be jagged.
#include "post/tone_map.glsl"

uniform sampler2DMS samples;

out vec4 resolved;

void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; ++i) {
        vec3 light = texelFetch(samples, ivec2(gl_FragCoord.xy), i).rgb;
        sum += vec4(light, 1.0) * (rolled_off(peak_of(light)) / peak_of(light));
    }
    resolved = vec4(sum.rgb / sum.w, 0.0);
}
