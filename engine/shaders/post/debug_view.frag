// The views that show how shadows are made. Each is blended over the picture.
#include "common/frame.glsl"

#define VARYING in
#include "volumes/varyings.glsl"

uniform sampler2DRect source;
uniform vec4 ink;

out vec4 picture;

vec3 heat(float share) {
    return clamp(1.5 - abs(4.0 * (0.15 + 0.8 * min(share, 1.0)) - vec3(3.0, 2.0, 1.0)), 0.0, 1.0);
}

void main() {
    vec4 color = ink;
#if defined(SILHOUETTES)
    if (extruded > 1.5 * fwidth(extruded)) discard;
#elif defined(INSPECT)
    color.a *= 1.0 - 0.7 * extruded;
#elif defined(FULL_COUNT)
    float count = texture(source, gl_FragCoord.xy).r;
    color = count < 0.0 ? vec4(1.0, 0.0, 1.0, 0.9) : vec4(heat((count - 1.0) / float(FULL_COUNT - 1)), 0.85 * min(count, 1.0));
#elif defined(ATLAS)
    vec2 size = vec2(textureSize(source)), per_pixel = size * inverse_screen_size;
    vec2 texel = (gl_FragCoord.xy - 0.5 * screen_size) * max(per_pixel.x, per_pixel.y) + 0.5 * size;
    float depth = texture(source, texel).r;
    // Lamps' depths crowd towards 1, so they are shown by their logarithm.
    float shade = depth == 1.0 ? 0.02 : 0.2 + 0.7 * abs(2.0 * fract(-log2(1.0 - depth)) - 1.0);
    color = vec4(vec3(texel == clamp(texel, vec2(0.0), size) ? shade : 0.0), 1.0);
#endif
    picture = vec4(color.rgb * color.a, color.a);
}
