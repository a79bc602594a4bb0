#include "lighting/daylight.glsl"
#include "common/frame.glsl"

// Colours below the knee are left as they are. Brighter ones roll off towards white, and alpha keeps how far past
// white they were, for the bloom.
vec4 tone_mapped(vec3 radiance) {
    const float KNEE = 0.6;
    vec3 color = radiance * exposure();
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float rolled = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float excess = max(peak - 1.0, 0.0);
    float glow = excess / (excess + 4.0);
    return vec4(mix(color * (rolled / peak), vec3(rolled), 0.8 * glow * glow), glow);
}

// To sRGB, within a tenth of a level. What is not blended encodes itself, which software renderers do slowly.
vec4 encoded(vec4 color) {
    vec3 root = sqrt(color.rgb);
    vec3 curve = 0.833744 * root + 0.298115 * sqrt(root) - 0.055313 * color.rgb - 0.076905;
    return vec4(mix(12.92 * color.rgb, curve, greaterThan(color.rgb, vec3(0.0031308))), color.a);
}

// The share of a thing that fog has replaced.
float fog_at(vec3 position) {
    return 1.0 - exp2(-length(position) * fog_density());
}
