// What a translucent caster lets through, to be multiplied in, and its depth, of which the least is kept.
#include "common/table.glsl"

#define VARYING in
#include "maps/varyings.glsl"
#include "maps/caster_color.glsl"

uniform sampler2DRect atlas_depths;
uniform sampler2DRect source;  // The layer that this one is peeled from.

out vec4 glass;

void main() {
    vec4 texel = caster_color();
    texel.a = opacity(texel.a);
    if (texel.a < 0.004) discard;
    glass = vec4(transmittance(texel, MATERIAL.transmission), linear_depth);
#ifdef PEELS
    if (linear_depth > texture(source, gl_FragCoord.xy).a + pane_depth) glass.rgb = vec3(1.0); else glass.a = 1.0;
#else
    ivec2 at = 2 * ivec2(gl_FragCoord.xy);
    #define SOLID(x, y) TEXEL(atlas_depths, at + ivec2(x, y)).r
    float solid = max(max(SOLID(0, 0), SOLID(1, 0)), max(SOLID(0, 1), SOLID(1, 1)));
    if (0.5 + 0.5 * z_and_w.x / z_and_w.y > solid) glass.rgb = vec3(1.0);  // Glass behind something solid must not tint it.
#endif
}
