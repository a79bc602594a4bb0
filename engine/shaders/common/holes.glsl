// How much of a pixel, or of a shadow map's texel, a cutout fills. It needs `color_uv`, `tint` and `MATERIAL`.
//
// Testing a mipmap's alpha against the cutoff would make thin things vanish with distance. So the test comes first, in
// `common/coverage.frag`, and what is filtered is its answer.
#include "common/base_color.glsl"

#ifdef COLOR_MAP
// How many of the texture's texels a pixel spans.
float texels_spanned(vec2 size) {
    vec2 texel = color_uv * size, across = dFdx(texel), up = dFdy(texel);
    return sqrt(max(dot(across, across), dot(up, up)));
}
#endif

// From 0 where a pixel sees the edges of holes, to 1 where it is too wide to.
float minified = 0.0;

#ifdef COVERAGE_MAP  // The colour map's alpha is that answer.
float solid_share(float alpha) {
    float spanned = texels_spanned(vec2(textureSize(color_map, 0)));
    minified = clamp(spanned - 1.0, 0.0, 1.0);
    return clamp((texture(color_map, color_uv).a - 0.5) / clamp(spanned, 1e-3, 1.0) + 0.5, 0.0, 1.0);
}
#else
// Vertex colours or `paint` have a say in this alpha, so it is tested here.
float solid_share(float alpha) {
    float share = 1.0;
#ifdef SHARP_ALPHA  // Its texels are all but solid or clear, so from afar their mean is the share that is solid.
    float mean = texture(color_map, color_uv).a;
    minified = clamp(texels_spanned(vec2(textureSize(color_map, 0))) - 1.0, 0.0, 1.0);
    share = mix(1.0, mean, alpha <= mean + 1e-3 ? minified : 0.0);
#endif
    float margin = alpha / max(share, 1e-3) - MATERIAL.alpha_cutoff;
    return share * clamp((margin + 1e-6) / max(fwidth(margin), 1e-6) + 0.5, 0.0, 1.0);
}
#endif

// From 0 to 1, and spread evenly over any few pixels. It repeats every 64, as tiles of the atlas move by as much.
float dither(float phase) {
    return fract(dot(floor(gl_FragCoord.xy), vec2(49.0, 37.0) / 64.0) + phase) * 0.996 + 0.002;
}

// For one sample: an edge that can be seen stays crisp, and what is finer than a pixel is dithered.
bool is_hole(float share, float phase) {
    return share < mix(0.5, dither(phase), minified);
}

// Alpha as the material's mode means it.
float opacity(float alpha) {
#if defined(BLEND)
    return alpha;
#elif defined(CUTOUT)
    return solid_share(alpha);
#else
    return 1.0;
#endif
}
