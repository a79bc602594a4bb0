// One function for each filter. Each returns the share of the light that reaches a footing.
#include "maps/shadow_coord.glsl"
#include "maps/moments.glsl"

uniform sampler2DRectShadow atlas_compared;
uniform sampler2DRect atlas_depths;
uniform sampler2DRect atlas_owners;
uniform sampler2DRect atlas_moments;  // At half the resolution.

// A texel's depth. A model with a proxy sees through its own.
float stored_depth(ivec2 texel) {
    float depth = TEXEL(atlas_depths, texel).r;
#ifdef OWNER
    if (abs(TEXEL(atlas_owners, texel).r * 65535.0 - owner) < 0.5) return 1.0;
#endif
    return depth;
}

// Compares the four texels around a place, and blends the answers.
float tap(Footing f, vec2 offset) {
    vec2 texel = within_tile(f, f.texel + offset);
    float depth = min(depth_at(f, offset), 1.0);
#ifdef OWNER
    ivec2 at = ivec2(texel - 0.5);
    vec2 part = fract(texel - 0.5);
    vec2 left = step(depth, vec2(stored_depth(at), stored_depth(at + ivec2(0, 1))));
    vec2 right = step(depth, vec2(stored_depth(at + ivec2(1, 0)), stored_depth(at + 1)));
    return dot(mix(left, right, part.x), vec2(1.0 - part.y, part.y));
#else
    return texture(atlas_compared, vec3(texel, depth));
#endif
}

float hard_filter(Footing f) {
    return tap(f, 0.5 - fract(f.texel));
}

// A box `width` texels wide, slid smoothly over them: the first and last texels that it touches count in part. Each
// tap is placed so as to weigh its two by two texels rightly.
float pcf_filter(Footing f, int width) {
    vec2 part = fract(f.texel - 0.5);
    int last = width / 2;
    float sum = 0.0;
    for (int y = 0; y <= last; ++y) {
        for (int x = 0; x <= last; ++x) {
            vec2 first = 1.0 - part * vec2(x == 0, y == 0);
            vec2 second = 1.0 - (1.0 - part) * vec2(x == last, y == last);
            vec2 weight = first + second;
            sum += weight.x * weight.y * tap(f, vec2(2 * x - last, 2 * y - last) - part + second / weight);
        }
    }
    return sum * (1.0 / float(width * width));
}

// Chebyshev's bound on the share of blurred depths that lie behind the surface (Donnelly and Lauritzen).
float variance_filter(Light light, Footing f) {
    vec3 blurred = texture(atlas_moments, 0.5 * clamp(f.texel, f.rect.xy + 2.0, f.rect.zw - 2.0)).xyz;
    vec2 moments = blurred.xy / max(blurred.z, 1e-6);
    float texel = linear_depth(light, f.texel_size);
    float bias = light.bias.x + light.bias.y * (abs(f.slope.x) + abs(f.slope.y)) / f.texel_depth;
    vec2 depth = warped(linear_depth(light, f.distance) - bias * texel, light.exponential);
    float least = light.min_deviation * texel * depth.y;
    float variance = max(moments.y - moments.x * moments.x, least * least + 1e-30);
    float behind = max(depth.x - moments.x, 0.0);
    // The bound's tail is where light bleeds, so it is cut off.
    return mix(1.0, clamp((variance / (variance + behind * behind) - 0.2) / 0.8, 0.0, 1.0), blurred.z);
}

// Turns by the golden angle, which spreads any number of points evenly.
const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

vec2 first_arm() {
    float angle = 2.0 * PI * pixel_noise(gl_FragCoord.xy);
    return vec2(cos(angle), sin(angle));
}

// Texels from a shadow's edge to the end of its penumbra, for a caster `gap` before the surface.
float penumbra_texels(Light light, Footing f, float gap) {
    return light.size * gap / (f.texel_size * (light.is_sun ? 1.0 : max(f.distance - gap, 0.1 * f.distance)));
}

// The most that can be: for a caster where the ray to the light leaves the box around all casters.
float widest_penumbra(Light light, Footing f, vec3 position, vec3 to_light) {
    vec3 exits = mix(casters_low - position, casters_high - position, step(0.0, to_light));
    exits /= mix(to_light, vec3(1e-9), lessThan(abs(to_light), vec3(1e-9)));
    float furthest = clamp(min(exits.x, min(exits.y, exits.z)), 0.0, f.distance);
    return min(penumbra_texels(light, f, furthest), (light.is_sun ? 0.3 : 0.12) * (f.rect.z - f.rect.x));
}

// Finds how far away the casters are, and filters as widely as the light's size then asks (Fernando).
float pcss_filter(Light light, Footing f, vec3 position, vec3 to_light) {
    const int SEARCHES = 24;
    const int TAPS = 32;
    float widest = widest_penumbra(light, f, position, to_light);
    vec2 arm = first_arm();

    vec2 found = vec2(0.0);
    for (int i = 0; i < SEARCHES; ++i) {
        float share = (float(i) + 0.25) / float(SEARCHES);
        float radius = widest * share * sqrt(share);  // Crowded at the middle, where thin, near casters hide.
        arm = GOLDEN_TURN * arm;
        float depth = stored_depth(ivec2(within_tile(f, f.texel + arm * radius)));
        float gap = f.distance - (light.is_sun ? depth * (light.far - light.near) : light.near / max(1.0 - depth, 1e-7));
        float penumbra = penumbra_texels(light, f, gap);
        // A caster counts only if its own penumbra reaches this far.
        if (depth < min(depth_at(f, arm * radius), 1.0) && radius < 1.2 * penumbra + 1.5) found += vec2(penumbra, 1.0);
    }
    float radius = max(min(found.x / max(found.y, 1.0), widest), 1.0);
    int taps = radius > 1.5 ? TAPS : 4;
    float sum = 0.0;
    for (int i = 0; i < taps; ++i) {
        arm = GOLDEN_TURN * arm;
        sum += tap(f, arm * (radius * sqrt((float(i) + 0.5) / float(taps))));
    }
    return sum / float(taps);
}
