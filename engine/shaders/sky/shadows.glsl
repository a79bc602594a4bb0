// The share of the sky's light that reaches a surface, for `lighting/lighting.glsl`.
#include "common/frame.glsl"
#include "sky/probes.glsl"

uniform sampler2DRect sky_at_eye;
uniform sampler2DRect sky_on_screen;
uniform float sky_floor;

float root_at_eye() {
#if defined(SKY_SHADOWS) && !defined(OPEN_SKY)
    return TEXEL(sky_at_eye, ivec2(0)).r;
#else
    return 1.0;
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
#else  // The way to the eye is clear, so a step along it leaves any corner on the side that is seen.
    float root = root_of_sky_share(position, 0.1 * facet + 0.12 * to_eye, normal, root_at_eye());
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
