// One function for each filter. Each returns the share of the light that reaches a shadow coordinate.
#include "maps/shadow_coord.glsl"
#include "maps/moments.glsl"
#include <Filters>
#include <Owners>

uniform sampler2DRectShadow atlas_compared;
uniform sampler2DRect atlas_depths;
uniform sampler2DRect atlas_owners;
uniform sampler2DRect atlas_moments;  // At half the resolution.
uniform vec3 casters_low;             // The box around all casters, from the eye.
uniform vec3 casters_high;

float filter_reach;  // Texels that the last filter read to each side.

float stored_depth(ShadowCoord coord, ivec2 texel) {
    float depth = TEXEL(atlas_depths, texel).r;
#ifdef OWNER
    bool is_own = abs(TEXEL(atlas_owners, texel).r * MOST_OWNERS - owner) < 0.5;
    return is_own ? min(depth + coord.own_slack, 1.0) : coord.sees_others ? depth : 1.0;
#endif
    return depth;
}

// Compares the four texels around a place, and blends the answers.
float tap(ShadowCoord coord, vec2 offset) {
    vec2 texel = within_tile(coord, coord.texel + offset);
    float depth = min(depth_at(coord, offset), 1.0);
#ifdef OWNER
    ivec2 at = ivec2(texel - 0.5);
    vec2 part = fract(texel - 0.5);
    vec2 left = step(depth, vec2(stored_depth(coord, at), stored_depth(coord, at + ivec2(0, 1))));
    vec2 right = step(depth, vec2(stored_depth(coord, at + ivec2(1, 0)), stored_depth(coord, at + 1)));
    return dot(mix(left, right, part.x), vec2(1.0 - part.y, part.y));
#else
    return texture(atlas_compared, vec3(texel, depth));
#endif
}

float hard_filter(ShadowCoord coord) {
    return tap(coord, 0.5 - fract(coord.texel));
}

// A box `width` texels wide, slid smoothly over them: the first and last texels that it touches count in part. Each
// tap is placed so as to weigh its two by two texels rightly.
float pcf_filter(ShadowCoord coord, int width) {
    vec2 part = fract(coord.texel - 0.5);
    int last = width / 2;
    float sum = 0.0;
    for (int y = 0; y <= last; ++y) {
        for (int x = 0; x <= last; ++x) {
            vec2 first = 1.0 - part * vec2(x == 0, y == 0);
            vec2 second = 1.0 - (1.0 - part) * vec2(x == last, y == last);
            vec2 weight = first + second;
            sum += weight.x * weight.y * tap(coord, vec2(2 * x - last, 2 * y - last) - part + second / weight);
        }
    }
    return sum * (1.0 / float(width * width));
}

// Chebyshev's bound on the share of blurred depths that lie behind the surface (Donnelly and Lauritzen).
float variance_filter(Light light, ShadowCoord coord) {
    vec3 blurred = texture(atlas_moments, 0.5 * clamp(coord.texel, coord.rect.xy + 2.0, coord.rect.zw - 2.0)).xyz;
    filter_reach *= 2.0;
    vec2 moments = blurred.xy / max(blurred.z, 1e-6);
    float texel = linear_depth(light, coord.texel_size);
    float bias = light.map.bias.x + light.map.bias.y * (abs(coord.slope.x) + abs(coord.slope.y)) / coord.texel_depth;
    vec2 depth = warped(linear_depth(light, coord.distance) - bias * texel, light.map.exponential);
    float least = light.map.min_deviation * texel * depth.y;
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
float penumbra_texels(Light light, ShadowCoord coord, float gap) {
    return light.size * gap / (coord.texel_size * (light.is_sun ? 1.0 : max(coord.distance - gap, 0.1 * coord.distance)));
}

// The most that can be: for a caster where the ray to the light leaves the box around all casters.
float widest_penumbra(Light light, ShadowCoord coord, vec3 position, vec3 to_light) {
    vec3 exits = mix(position - casters_low, casters_high - position, step(0.0, to_light)) / max(abs(to_light), 1e-9);
    exits = mix(exits, vec3(1e30), lessThan(abs(to_light), vec3(1e-4)));  // Along an axis, it never leaves by the others.
    float furthest = clamp(min(exits.x, min(exits.y, exits.z)), 0.0, coord.distance);
    return min(penumbra_texels(light, coord, furthest), (light.is_sun ? 0.3 : 0.12) * (coord.rect.z - coord.rect.x));
}

// Finds how far away the casters are, and filters as widely as the light's size then asks (Fernando).
float pcss_filter(Light light, ShadowCoord coord, vec3 position, vec3 to_light) {
    const int SEARCHES = 24;
    const int TAPS = 32;
    float widest = widest_penumbra(light, coord, position, to_light);
    vec2 arm = first_arm();

    vec2 found = vec2(0.0);
    for (int i = 0; i < SEARCHES; ++i) {
        float share = (float(i) + 0.25) / float(SEARCHES);
        float radius = widest * share * sqrt(share);  // Crowded at the middle, where thin, near casters hide.
        arm = GOLDEN_TURN * arm;
        float depth = stored_depth(coord, ivec2(within_tile(coord, coord.texel + arm * radius)));
        float gap = coord.distance - (light.is_sun ? depth * (light.map.far - light.map.near) : light.map.near / max(1.0 - depth, 1e-7));
        float penumbra = penumbra_texels(light, coord, gap);
        // A caster counts only if its own penumbra reaches this far.
        if (depth < min(depth_at(coord, arm * radius), 1.0) && radius < 1.2 * penumbra + 1.5) found += vec2(penumbra, 1.0);
    }
    float radius = max(min(found.x / max(found.y, 1.0), widest), 1.0);
    filter_reach = radius + 1.0;
    int taps = radius > 1.5 ? TAPS : 4;
    float sum = 0.0;
    for (int i = 0; i < taps; ++i) {
        arm = GOLDEN_TURN * arm;
        sum += tap(coord, arm * (radius * sqrt((float(i) + 0.5) / float(taps))));
    }
    return sum / float(taps);
}

// A filter is compiled only if some light uses it.
float filtered(Light light, ShadowCoord coord, vec3 position, vec3 to_light) {
    filter_reach = 0.5 * float(light.map.kernel + 1);
#ifdef USES_HARD
    if (light.map.filter_kind == FILTER_HARD) return hard_filter(coord);
#endif
#if defined(USES_VSM) && !defined(OWNER)  // Blurred depths have no owner, so a model with a proxy gets PCF.
    if (light.map.filter_kind == FILTER_VSM) return variance_filter(light, coord);
#endif
#ifdef USES_PCSS
    if (light.map.filter_kind == FILTER_PCSS) return pcss_filter(light, coord, position, to_light);
#endif
    return pcf_filter(coord, light.map.kernel);
}
