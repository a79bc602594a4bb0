// Reads the probes for one in four of the G-buffer's pixels, as the sky's light changes slowly across a surface.
#define SKY_SHADOWS
#include "lighting/samples.glsl"
#include "sky/shadows.glsl"

out vec4 found;  // The share, over what it would be in the open; the depth; and the normal's `slant_of`.

void main() {
    ivec2 pixel = on_screen(2 * ivec2(gl_FragCoord.xy));
    vec4 words = sample_words(pixel, 0);
    PackedSurface surface = surface_in(words.yzw);
    own_samples = 1;
    vec3 position = at_own_samples(position_at(vec2(pixel) + 0.5, words.x), words.x, surface.facet);
    vec3 normal = words.z == 0.0 ? surface.facet : surface.normal;
    float share = sky_share(position, surface.facet, normal, towards_eye(position));
    found = words.x < 0.0 ? vec4(1.0, -1e9, 0.0, 0.0) : vec4(share / open_sky_share(normal), words.x, slant_of(normal));
}
