// A material's colour and alpha at a texel, and the light that gets through it. It needs `color_uv`.

#ifndef CLEAR_WEIGHT
#define CLEAR_WEIGHT 0
#endif

#ifdef COLOR_MAP
uniform sampler2D color_map;
#endif

vec4 base_color(vec4 color) {
#ifdef COLOR_MAP
    vec4 texel = texture(color_map, color_uv);
#ifdef PREMULTIPLIED
    texel.rgb = min(texel.rgb / max(mix(float(CLEAR_WEIGHT) / 255.0, 1.0, texel.a), 1e-4), 1.0);
#endif
    color *= texel;
#endif
    return color;
}

// The one rule for glass and leaves: what is there tints, and what is there and does not transmit blocks.
vec3 transmittance(vec4 color, float transmission) {
    return mix(vec3(1.0), color.rgb, min(1.0, 2.0 * color.a)) * (1.0 - color.a * (1.0 - transmission));
}
