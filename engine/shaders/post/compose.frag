// The scene at the window's size, with its bloom.
uniform sampler2D source;
uniform sampler2D bloom;
uniform vec2 inverse_size;
uniform float bloom_strength;

out vec4 picture;

void main() {
    vec2 uv = gl_FragCoord.xy * inverse_size;
    picture = vec4(texture(source, uv).rgb, 1.0);
#ifdef BLOOM
    vec3 glow = texture(bloom, uv).rgb * bloom_strength;
    picture.rgb += (1.0 - picture.rgb) * glow / (1.0 + glow);
#endif
}
