// What a translucent caster lets through, to be multiplied in, and its depth, of which the least is kept.
#include "common/base_color.glsl"
#include "common/table.glsl"

uniform sampler2DRect atlas_depths;

in vec4 uvs;
in vec4 color;
flat in vec2 cutoff_and_transmission;
in float linear_depth;
in vec2 z_and_w;

out vec4 glass;

void main() {
    vec4 texel = base_color(color, uvs);
    texel.a = coverage(texel.a, cutoff_and_transmission.x);
    ivec2 at = 2 * ivec2(gl_FragCoord.xy);
    #define SOLID(x, y) TEXEL(atlas_depths, at + ivec2(x, y)).r
    float solid = max(max(SOLID(0, 0), SOLID(1, 0)), max(SOLID(0, 1), SOLID(1, 1)));
    // Glass behind something solid must not tint it.
    if (texel.a < 0.004 || 0.5 + 0.5 * z_and_w.x / z_and_w.y > solid) discard;
    glass = vec4(transmittance(texel, cutoff_and_transmission.y), linear_depth);
}
