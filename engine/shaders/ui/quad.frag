// A rounded box, a glyph or a picture, in premultiplied sRGB.
#include <QuadKinds>
#include "common/srgb.glsl"

uniform sampler2DRect coverage_map;  // The glyph atlas.
uniform sampler2D picture;

in vec2 share;
flat in vec2 size;
flat in vec4 source;
flat in vec4 color;
flat in int kind;

#ifdef OCCLUSION
uniform sampler2D scene_depth;  // Units along the main camera's view.
uniform vec4 viewport;  // That camera's left, bottom, right and top.
flat in float depth;
#endif

out vec4 painted;

float box_coverage() {
    float radius = min(source.x, 0.5 * min(size.x, size.y));
    vec2 into_corner = max(radius - min(share, 1.0 - share) * size, 0.0);
    return min(into_corner.x, into_corner.y) > 0.0 ? clamp(radius + 0.5 - length(into_corner), 0.0, 1.0) : 1.0;
}

vec4 glyph() {
    vec4 texel = texture(coverage_map, source.xy + share * source.zw);
    // Magnifying spreads an edge over several pixels, so it is steepened back to one.
    float alpha = clamp((texel.a - 0.5) * max(size.y / source.w, 1.0) + 0.5, 0.0, 1.0);
    return texel * (alpha / max(texel.a, 1e-6));
}

vec4 picture_texel() {
    vec2 slope = source.zw / size;
    vec4 texel = textureGrad(picture, source.xy + share * source.zw, vec2(slope.x, 0.0), vec2(0.0, slope.y));
    if (kind == CAMERA_PICTURE) texel.rgb = srgb_encoded(texel.rgb);  // Reading it decoded it.
    return vec4(texel.rgb, 1.0) * texel.a;
}

void main() {
#ifdef OCCLUSION
    vec2 in_view = (gl_FragCoord.xy - viewport.xy) / (viewport.zw - viewport.xy);
    if (depth > 0.0 && textureLod(scene_depth, in_view, 0.0).r < depth) discard;
#endif
    if (kind == BOX) painted = color * box_coverage();
    else if (kind == GLYPH) painted = color * glyph();
    else painted = color * picture_texel();
}
