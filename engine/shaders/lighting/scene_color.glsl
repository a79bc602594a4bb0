// From light to what the scene's colour image stores.
#include "common/frame.glsl"
#include "lighting/sky.glsl"
#include "post/tone_map.glsl"

// Tone-mapping here, rather than in a pass of its own, saves that pass and lets samples resolve without bright fringes.
vec4 scene_color(vec3 radiance) {
#ifdef LINEAR_LIGHT
    return vec4(min(radiance * DAYLIGHT.exposure, BRIGHTEST), 0.0);
#else
    return tone_mapped(radiance * DAYLIGHT.exposure);
#endif
}

// To sRGB, within a tenth of a level, where that is not left to the driver.
vec4 encoded(vec4 color) {
#ifdef ENCODE_SRGB
    vec3 root = sqrt(color.rgb);
    vec3 curve = 0.833744 * root + 0.298115 * sqrt(root) - 0.055313 * color.rgb - 0.076905;
    color.rgb = mix(12.92 * color.rgb, curve, greaterThan(color.rgb, vec3(0.0031308)));
#endif
    return color;
}

// The share of a thing that fog has replaced.
float fog_at(vec3 position) {
    return 1.0 - exp2(-length(position) * DAYLIGHT.fog_density);
}

// The fog's own colour, looking one way.
vec3 color_of_fog(vec3 way) {
#ifdef DAY
    return DAYLIGHT.fog_color + glow_towards(way) * fog_glow;
#else
    return DAYLIGHT.fog_color;
#endif
}

// The sky along a pixel's ray. An orthographic view has only one direction, so it gets a narrow perspective's sky.
vec4 sky_color(vec3 ray_start, vec3 ray) {
    vec3 way = normalize(ray + ray_start * (0.2 / length(half_up)));
    vec3 color = sky_backdrop(way);
#ifdef FOG
    color = mix(color_of_fog(way), color, smoothstep(0.0, FOG_HEIGHT, abs(way.y)));
#endif
#ifdef DAY
    color += sun_and_stars(way);
#endif
    if (color != DAYLIGHT.ground) color *= 0.992 + 0.016 * pixel_noise(gl_FragCoord.xy);  // Noise hides a gradient's bands.
    return scene_color(color);
}
