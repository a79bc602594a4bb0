// A cutout's texture after its alpha test: alpha is the share of each texel that passes, and colours are weighted by that.
uniform sampler2D color_map;
uniform float cutoff;
uniform bool is_smooth;

out vec4 covered;

vec4 texel_at(vec2 offset) {
    return textureLod(color_map, (gl_FragCoord.xy + offset) / vec2(textureSize(color_map, 0)), 0.0);
}

void main() {
    vec4 own = texel_at(vec2(0.0));
    mat4 around = mat4(texel_at(vec2(1, 0)), texel_at(vec2(-1, 0)), texel_at(vec2(0, 1)), texel_at(vec2(0, -1)));
    vec4 alphas = transpose(around)[3], steps = abs(alphas - own.a);
    float slope = max(max(steps.x, steps.y), max(steps.z, steps.w));
    float share = is_smooth && slope > 0.0 ? clamp((own.a - cutoff) / slope + 0.5, 0.0, 1.0) : step(cutoff, own.a);
    // A texel that is mostly hole may hold any colour, so it takes that of what reaches into it.
    vec3 color = own.a >= cutoff ? own.rgb : (around * alphas + own * own.a).rgb / (dot(alphas, vec4(1.0)) + own.a + 1e-9);
    covered = vec4(color * share, share);
}
