// Corrects the count of hard shadows by the share of the light that one edge hides or bares (Assarsson and
// Akenine-Möller). Seen from a surface, that is the part of the light's disc beyond the edge, within the angle that
// the edge spans about the disc's middle.
#include "common/gbuffer.glsl"
#include "volumes/light_samples.glsl"
#include "volumes/volume.glsl"

#define VARYING in
#include "volumes/varyings.glsl"

uniform float multiplicity;

out vec4 counted;  // That share, and then the change in each of the light's samples' counts.

float cross2(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

void main() {
    GBufferSample seen = gbuffer_at(ivec2(gl_FragCoord.xy));
#ifdef OWNER
    if (seen.owner == owner) discard;
#endif
    vec3 to_light = light.xyz - (seen.position + eye) * light.w;
    float distance = length(to_light);
    float tangent = light.w > 0.0 ? light_size / sqrt(max(distance * distance - light_size * light_size, 1e-30)) : light_size;
    vec3 z = to_light / distance;
    vec3 x = normalize(cross(z, abs(z.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    mat3 disc_axes = mat3(x / tangent, cross(z, x) / tangent, z);
    vec3 a = (edge_a - seen.position) * disc_axes, b = (edge_b - seen.position) * disc_axes;

    // Keep the part of the edge that is between the surface and the light, and inside the cone x² + y² < z².
    vec3 run = b - a;
    float nearest = 0.02 * pixel_size_at(seen.depth), furthest = light.w > 0.0 ? distance : 1e30;
    vec2 limits = (vec2(nearest, furthest) - a.z) / (abs(run.z) > 1e-20 ? run.z : 1e-20);
    vec2 kept = vec2(max(min(limits.x, limits.y), 0.0), min(max(limits.x, limits.y), 1.0));
    if (seen.depth < 0.0 || kept.x >= kept.y) discard;
    b = a + run * kept.y;
    a = a + run * kept.x;
    vec2 heading = b.xy * a.z - a.xy * b.z;
    float size = max(length(heading), 1e-30);
    float miss = cross2(a.xy, b.xy) / size;  // Signed, from the disc's middle to the edge's line.
    if (abs(miss) >= 1.0) discard;
    float half_chord = sqrt(1.0 - miss * miss);
    vec2 span = clamp(vec2(dot(a.xy, heading) / a.z, dot(b.xy, heading) / b.z) / size, -half_chord, half_chord);
    vec2 angles = atan(span, vec2(abs(miss) + 1e-9));
    float beyond = (angles.y - angles.x) - abs(miss) * (span.y - span.x);
    counted.x = beyond / (2.0 * PI);
    for (int group = 0; group < 3; ++group) {
        vec4 across, up;
        light_samples(group, across, up);
        vec4 out_from = (across * heading.y - up * heading.x) * (sign(miss) / size);
        vec4 crossing = (across * heading.x + up * heading.y) * (abs(miss) / size) / max(out_from, 1e-30);
        counted[group + 1] = dot(step(abs(miss), out_from) * (step(span.x, crossing) - step(span.y, crossing)), SAMPLE_DIGITS);
    }
    counted *= -sign(miss) * multiplicity;
}
