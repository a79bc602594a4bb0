// One step down or up the bloom's chain of ever smaller images: a tent of four bilinear taps.
uniform sampler2D picture;
uniform vec2 inverse_size;
uniform float spread;  // In the picture's texels.

out vec4 glow;

vec3 light_at(vec2 uv) {
    vec4 texel = texture(picture, uv);
#ifdef FROM_PICTURE
    return texel.rgb * (4.0 * texel.a / (1.05 - texel.a));  // The excess over white that the tone map kept.
#else
    return texel.rgb;
#endif
}

void main() {
    vec2 uv = gl_FragCoord.xy * inverse_size, step = spread / vec2(textureSize(picture, 0));
    vec2 other = vec2(step.x, -step.y);
    glow = vec4(0.25 * (light_at(uv + step) + light_at(uv - step) + light_at(uv + other) + light_at(uv - other)), 0.0);
}
