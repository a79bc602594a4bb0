// One direction of a blur of two channels, which stays on the surface it starts from.
#include "common/gbuffer.glsl"

uniform sampler2DRect source;
uniform vec2 along;
uniform float world_radius;
uniform float least_pixels;

out vec4 blurred;

void main() {
    GBufferSample here = gbuffer_at(ivec2(gl_FragCoord.xy));
    float pixel = pixel_size_at(abs(here.depth));
    float radius = clamp(world_radius / pixel, least_pixels, 32.0);
    vec3 sum = vec3(texture(source, gl_FragCoord.xy).rg, 1.0);
    for (int i = 0; i < 2 * TAPS; ++i) {
        float offset = float(i < TAPS ? i - TAPS : i - TAPS + 1) * max(radius / float(TAPS), 1.0);
        ivec2 at = clamp(ivec2(gl_FragCoord.xy + along * offset), ivec2(0), ivec2(screen_size) - 1);
        GBufferSample there = gbuffer_at(at);
        vec3 between = there.position - here.position;
        float distance = length(between);
        // A radius in the world is a bell, foreshortened with its surface. One in pixels is a box.
        float share = world_radius > 0.0 ? distance / world_radius : 0.0;
        bool same_surface = abs(dot(between, here.normal)) < 0.2 * distance && dot(here.normal, there.normal) > 0.8;
        float weight = there.depth >= 0.0 && same_surface && abs(offset) <= radius + 0.5 ? exp2(-2.0 * share * share) : 0.0;
        sum += weight * vec3(TEXEL(source, at).rg, 1.0);
    }
    blurred = sum.xyxy / sum.z;
}
