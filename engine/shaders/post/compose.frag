// The scene at the window's size, with its bloom.
uniform sampler2D picture;
uniform sampler2D bloom;
uniform vec2 inverse_size;
uniform float bloom_strength;

out vec4 composed;

void main() {
    vec2 uv = gl_FragCoord.xy * inverse_size;
    composed = vec4(texture(picture, uv).rgb, 1.0);
#ifdef BLOOM
    vec3 glow = texture(bloom, uv).rgb * bloom_strength;
    composed.rgb += (1.0 - composed.rgb) * glow / (1.0 + glow);
#endif
}
