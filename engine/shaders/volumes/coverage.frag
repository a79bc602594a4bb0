// Turns a float count of shadows into the share of the light that is seen.
//
// Wedges' shares add, which is too dark where penumbrae overlap. With OVERLAP this finds by how much, and how many
// of the light's samples are hidden. Both are blurred. Where nothing overlaps, the wedges' own exact share stands.
#include "common/frame.glsl"
#include "volumes/light_samples.glsl"

uniform sampler2DRect source;
uniform sampler2DRect wedge_sums;
uniform sampler2DRect wedge_overlap;
uniform bool parity;

out vec4 visibility;

float count_at(ivec2 offset) {
#ifdef WEDGES
    return texture(source, gl_FragCoord.xy + offset).r + texture(wedge_sums, gl_FragCoord.xy + offset).r;
#else
    return texture(source, gl_FragCoord.xy + offset).r;
#endif
}

// Exactly on a hard shadow's edge, the rasteriser and a wedge can disagree about which side a pixel is on. That leaves
// it whole shadows away from neighbours that agree with each other.
float stray_shadows(float count) {
    vec4 around = vec4(count_at(ivec2(1, 0)), count_at(ivec2(-1, 0)), count_at(ivec2(0, 1)), count_at(ivec2(0, -1)));
    vec2 excess = count - 0.5 * (around.xz + around.yw), gaps = abs(around.xz - around.yw);
    bvec2 stray = bvec2(gaps.x < 0.4 && abs(excess.x) > 0.75, gaps.y < 0.4 && abs(excess.y) > 0.75);
    return any(stray) && abs(count - round(count)) > 0.01 ? round(stray.x ? excess.x : excess.y) : 0.0;
}

void main() {
    float count = count_at(ivec2(0));
#if defined(OVERLAP)
    float hard = texture(source, gl_FragCoord.xy).r - stray_shadows(count), added = 0.0, hidden = 0.0;
    for (int group = 1; group < 4; ++group) {
        vec4 counts = hard + counts_in(texture(wedge_sums, gl_FragCoord.xy)[group]);
        added += dot(counts, vec4(1.0 / 12.0));
        hidden += dot(min(abs(counts), 1.0), vec4(1.0 / 12.0));
    }
    visibility = vec4(clamp(added, 0.0, 1.0) - hidden, hidden, 0.0, 0.0);
#elif defined(WEDGES)
    vec2 sampled = texture(wedge_overlap, gl_FragCoord.xy).rg;
    float hidden = clamp(count - stray_shadows(count), 0.0, 1.0) - sampled.x;
    visibility = vec4(1.0 - mix(hidden, sampled.y, smoothstep(0.0, 0.1, abs(sampled.x))));
#else
    visibility = vec4(1.0 - clamp(parity ? mod(count, 2.0) : count, 0.0, 1.0));
#endif
}
