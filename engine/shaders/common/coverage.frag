// The share of each texel whose alpha passes a cutoff.
uniform sampler2D color_map;
uniform float cutoff;
uniform bool is_smooth;

out vec4 covered;

float alpha_at(vec2 offset) {
    return textureLod(color_map, (gl_FragCoord.xy + offset) / vec2(textureSize(color_map, 0)), 0.0).a;
}

void main() {
    float alpha = alpha_at(vec2(0.0));
    vec4 steps = abs(vec4(alpha_at(vec2(1, 0)), alpha_at(vec2(-1, 0)), alpha_at(vec2(0, 1)), alpha_at(vec2(0, -1))) - alpha);
    float slope = max(max(steps.x, steps.y), max(steps.z, steps.w));
    covered = vec4(is_smooth && slope > 0.0 ? (alpha - cutoff) / slope + 0.5 : step(cutoff, alpha));
}
