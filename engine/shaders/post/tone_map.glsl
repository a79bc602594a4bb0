#include <ToneMap>

float peak_of(vec3 light) {
    return max(max(light.r, light.g), max(light.b, KNEE));
}

float rolled_off(float peak) {
    return 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
}

// Colours below the knee are left as they are. Brighter ones roll off towards white, and alpha keeps how far past
// white they were, for the bloom.
vec4 tone_mapped(vec3 light) {
    float peak = peak_of(light), rolled = rolled_off(peak);
    float excess = max(peak - 1.0, 0.0);
    float glow = excess / (excess + 4.0);
    return vec4(mix(light * (rolled / peak), vec3(rolled), 0.8 * glow * glow), glow);
}
