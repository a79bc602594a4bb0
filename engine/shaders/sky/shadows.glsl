// The share of the sky's light that reaches a surface, for `lighting/lighting.glsl`.
#include "common/frame.glsl"
#include "sky/probes.glsl"

uniform sampler2DRect sky_at_eye;
uniform sampler2DRect sky_on_screen;
uniform float sky_floor;

float root_at_eye() {
#if !defined(SKY_SHADOWS) || defined(OPEN_SKY)
    return 1.0;
#else
    return TEXEL(sky_at_eye, ivec2(0)).r;
#endif
}

// Two numbers that tell apart the normals that face the eye.
vec2 slant_of(vec3 normal) {
    return vec2(dot(normal, normalize(half_right)), dot(normal, normalize(half_up)));
}

// What `sky/screen.frag` found at the four nearest pixels, by how near each lies to this surface and faces as it does.
float from_screen(vec3 position, vec3 facet, vec3 normal) {
    vec2 place = floor(gl_FragCoord.xy) * 0.5, first = floor(place), part = place - first;
    float depth = dot(position, forward), pixel = pixel_size_at(depth);
    float facing = min(dot(facet, perspective > 0.0 ? position / depth : forward), -0.05);
    vec2 slope = slant_of(facet) * (-2.0 * pixel / facing), slant = slant_of(normal);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 4; ++i) {
        vec2 corner = vec2(i & 1, i >> 1), near = 1.01 - abs(corner - part);
        vec4 found = TEXEL(sky_on_screen, first + corner);
        vec2 turn = found.zw - slant;
        float gap = (found.y - depth - dot(slope, corner - part)) * facing / pixel;
        float unlike = min(1.0 + 0.3 * gap * gap + 60.0 * dot(turn, turn), 1e12);
        sum += vec2(found.x, 1.0) * (near.x * near.y / (unlike * unlike));
    }
    return sum.x / sum.y;
}

// From 0 for two roots that are far apart, to 1 for those that are near enough.
float likeness(float first, float second) {
    return smoothstep(0.5, 0.75, (min(first, second) + 0.01) / (max(first, second) + 0.01));
}

// The way to the eye is clear, so a step along it leaves any corner on the side that is seen. Where walls meet aslant, a
// probe on their other side may still claim a sliver. So light that is unlike the eye's must be there a longer step on too.
float root_on_seen_side(vec3 position, vec3 facet, vec3 normal, vec3 to_eye) {
    Lift lift = Lift(0.1 * facet, 0.12 * to_eye);
    float at_eye = root_at_eye(), root = -1.0;
    bool is_doubtful;
    do {
        float found = root_of_sky_share(position, lift, normal, at_eye);
        is_doubtful = root < 0.0 && likeness(found, at_eye) < 1.0;
        root = root < 0.0 ? found : mix(clamp(found, min(root, at_eye), max(root, at_eye)), root, max(likeness(found, root), likeness(root, at_eye)));
        lift = Lift(0.2 * facet, min(0.7, length(position) * sky_level(0).inverse_spacing) * to_eye);
    } while (is_doubtful);
    return root;
}

float sky_share(vec3 position, vec3 facet, vec3 normal, vec3 to_eye) {
#if !defined(SKY_SHADOWS)
    return 1.0;
#elif defined(OPEN_SKY)
    return open_sky_share(normal);
#elif defined(AFTER_SCREEN_RAYS) && !defined(TRACED_SKY)
    return from_screen(position, facet, normal) * open_sky_share(normal);
#else
#ifdef TRACED_SKY
    float root = TEXEL(sky_table, soft_pixel).r;
#else
    float root = root_on_seen_side(position, facet, normal, to_eye);
#endif
    return root * root;
#endif
}

// Never less than the floor.
float floored(float share) {
#ifdef SKY_SHADOWS
    return mix(sky_floor, 1.0, share);
#else
    return 1.0;
#endif
}
