// Reads the probes that `shadows/sky/cells.py` lays out. Shares of the sky's light are held, and blended, as roots.
#include <SkyCells>
#include <SkyLevel>
#include <SkyProbes>
#include <SkyNooks>

uniform sampler2DRect sky_table;
uniform vec4 sky_levels[SKY_LEVELS * SKYLEVEL_TEXELS + 1];  // The first holds how many there are, and if there is ground.

// Two steps, in cells, that take a point clear of its own surface.
struct Lift {
    vec3 off_surface;
    vec3 to_eye;
};

SkyLevel sky_level(int number) {
    int first = 1 + number * SKYLEVEL_TEXELS;
    return unpack_SkyLevel(vec4[](sky_levels[first], sky_levels[first + 1], sky_levels[first + 2], sky_levels[first + 3]));
}

// Far from all casters, where any ground gives back a half.
float open_sky_share(vec3 normal) {
    return 1.0 - sky_levels[0].y * 0.25 * (1.0 - normal.y);
}

// From 1 within a level to 0 at its edge.
float level_weight(SkyLevel level, vec3 position) {
    vec3 inside = (level.half_size - abs(position - level.middle)) * level.inverse_spacing / SKY_FADE;
    return clamp(min(inside.x, min(inside.y, inside.z)), 0.0, 1.0);
}

// What a probe holds for a surface that faces along `normal`.
float root_in(vec4 probe, vec3 normal) {
    return dot(vec3(ivec3(abs(probe.xyz)) >> 8 + 8 * ivec3(greaterThan(normal, vec3(0.0))) & 255), normal * normal / 255.0);
}

// The eight probes round a point, less those that a wall hides from it. If that is all of them, it takes those that are
// like `otherwise`, or else that itself.
float between_probes(SkyLevel level, vec3 position, Lift lift, vec3 normal, float otherwise) {
    vec3 stepped = (position - level.origin) * level.inverse_spacing + lift.to_eye, lifted = stepped + lift.off_surface;
    vec3 place = clamp(lifted, vec3(0.0), level.counts - 1e-3), cell = floor(place), part = place - cell;
    float below = clamp(-lifted.y, 0.0, 1.0);  // Slanted walls go on under the lowest probes.
    vec2 row = place_in_table(level.first_texel + 8 * int((cell.x * level.counts.y + cell.y) * level.counts.z + cell.z));

    int nook = int(abs(TEXEL(sky_table, row).w)) & ~3;
    vec2 walls = place_in_table(level.first_texel + nook);
    vec4 inner = vec4(stepped + 0.05 * lift.off_surface - cell, 1.0);  // The whole lift could pass through the facing wall.
    bool is_in_nook = nook > 0;
    for (int i = 0; i < NOOK_WALLS; ++i) is_in_nook = is_in_nook && dot(TEXEL(sky_table, walls + vec2(i, 0.0)), inner) >= 0.0;
    if (is_in_nook) otherwise = root_in(TEXEL(sky_table, walls + vec2(NOOK_WALLS, 0.0)), normal);

    vec2 sum = 1e-6 * vec2(otherwise, 1.0);
    for (int corner = 0; corner < 8; ++corner) {
        vec3 away = abs(part - vec3(corner & 1, corner >> 1 & 1, corner >> 2)), near = 1.0 - away;
        vec4 probe = TEXEL(sky_table, row + vec2(corner, 0.0));
        away.y += below * float((corner & 2) - 1);
        vec3 root = vec3((ivec3(abs(probe.xyz)) & 255) - 128), gone = away * root * abs(root) * CLOSENESS_STEP;
        vec3 aslant = gone * step(probe.xyz, vec3(0.0)), square = gone - aslant;
        float seen = clamp(13.0 - 12.0 * max(max(square.x, square.y), max(square.z, aslant.x + aslant.y + aslant.z)), 0.0, 1.0);
        float value = root_in(probe, normal), alike = max(1.0 - 3.0 * abs(value - otherwise), 0.0);
        int flags = int(abs(probe.w));
        float weight = is_in_nook && probe.w < 0.0 ? 0.0 : max(float(flags & 1), 1e-4);
        // One that is shut in keeps a little weight beyond the planes, for a niche that no other probe sees.
        if ((flags & 2) != 0) seen = is_in_nook ? 1.0 : 0.1 * seen;
        // From the light one sees the outside of a sealed shell, so a black probe gives way to any other that sees the point.
        if (value > 0.0 && otherwise > 0.1) seen *= 7.0;
        sum += near.x * near.y * near.z * weight * (seen * seen + 1e-3 * alike) * vec2(value, 1.0);
    }
    return sum.x / sum.y;
}

// `normal` is of unit length.
float root_of_sky_share(vec3 position, Lift lift, vec3 normal, float otherwise) {
    int number = SKY_LEVELS - 1;
    for (int i = SKY_LEVELS - 2; i >= 0; --i) number = level_weight(sky_level(i), position) > 0.0 ? i : number;
    float root = 0.0, left = 1.0;
    do {
        SkyLevel level = sky_level(number);
        float weight = left * level_weight(level, position);
        root += weight * between_probes(level, position, lift, normal, otherwise);
        left -= weight;
    } while (left > 1e-3 && ++number < int(sky_levels[0].x));
    return root + left * sqrt(open_sky_share(normal));
}
