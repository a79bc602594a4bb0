// The colour that glass gives to the light that gets past everything solid.
//
// It is averaged as widely as the light's shadows are soft, over only those texels that nothing solid shades. Or else
// the frame around a pane would count as clear, and its penumbra would be a white rim.
#include "maps/filters.glsl"

uniform sampler2DArray atlas_tints;  // `shadows/maps/tints.py` says what each layer holds.

// The tint at a texel, and the gap to the nearest glass; white and zero if there is none.
vec4 glass_at(Light light, ShadowCoord coord, vec2 offset, int layers) {
    ivec2 texel = ivec2(within_tile(coord, coord.texel + offset)) / 2;
    float steepness = (abs(coord.slope.x) + abs(coord.slope.y)) / coord.texel_depth;
    float surface = coord.distance + (min(dot(coord.slope, offset), 0.0) / coord.texel_depth - 1.0 - 2.5 * steepness) * coord.texel_size;
    float depth = min(linear_depth(light, surface) - 2.0 * DEPTH_STEP, 1.0);
    vec4 glass = texelFetch(atlas_tints, ivec3(texel, 0), 0);
    float gap = (depth - glass.a) / linear_depth(light, 1.0);
    for (int layer = 1; layer < layers && gap > 0.0; ++layer) {
        vec4 next = texelFetch(atlas_tints, ivec3(texel, layer), 0);
        if (next.a >= depth) return vec4(next.rgb, gap);
    }
    return gap > 0.0 ? vec4(glass.rgb, gap) : vec4(1.0, 1.0, 1.0, 0.0);
}

vec3 glass_tint(Light light, ShadowCoord coord, float blur, vec3 position, vec3 to_light) {
    const float SLACK = 1.25;  // So that the faintest edge of a penumbra still finds its pane.
    float radius = max(0.75 * float(light.map.kernel), 2.0) * (light.map.filter_kind == FILTER_VSM ? 2.0 : 1.0) + max(blur, 0.0) / coord.texel_size;
    radius *= SLACK;
    float widest = max(float(blur < 0.0) * SLACK * widest_penumbra(light, coord, position, to_light), radius);
    vec2 arm = first_arm();
    vec4 near_glass = vec4(0.0);
    float penumbrae = 0.0;
    int searches = widest > 4.0 ? 24 : 6;
    for (int i = 0; i < searches; ++i) {
        arm = GOLDEN_TURN * arm;
        vec4 glass = glass_at(light, coord, arm * (widest * pow(float(i) / float(searches - 1), 0.4)), 1);
        near_glass += vec4(glass.rgb, 1.0) * sign(glass.w);
        penumbrae += penumbra_texels(light, coord, glass.w);
    }
    radius = clamp(SLACK * penumbrae / max(near_glass.w, 1.0), radius, widest);
    int taps = near_glass.w == 0.0 ? 0 : radius > 4.0 ? 24 : 10;
    vec4 sum = 1e-3 * near_glass + 1e-6;  // What is left if every tap is shaded, or none is taken.
    for (int i = 0; i < taps; ++i) {
        arm = GOLDEN_TURN * arm;
        vec2 offset = arm * (radius * sqrt((float(i) + 0.5) / float(taps)));
        offset += 1.0 - mod(coord.texel + offset, 2.0);  // The middle of the tint's own texel.
        sum += vec4(glass_at(light, coord, offset, textureSize(atlas_tints, 0).z).rgb, 1.0) * step(0.99, tap(coord, offset));
    }
    return sum.rgb / sum.w;
}
