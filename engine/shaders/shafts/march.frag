// The light that fog scatters once towards the eye, of one light, along one ray.
float view_depth;
const vec3 facet = vec3(0.0, 1.0, 0.0);

#include "maps/maps.glsl"
#include "lighting/projection.glsl"

uniform sampler2DRect source;  // Where the rays end.
uniform int light_number;
uniform float extinction;  // For each unit of length.
uniform float anisotropy;
uniform float gain;

out vec4 scattered;

#ifdef MORE_SUNS
const int STEPS = 24;
#else
const int STEPS = 12;
#endif

// Henyey and Greenstein's share for each steradian, by the cosine of the angle that the light turns through.
float phase(float cosine) {
    float spread = 1.0 + anisotropy * (anisotropy - 2.0 * cosine);
    return (1.0 - anisotropy * anisotropy) / (4.0 * PI * spread * sqrt(spread));
}

vec3 reaching(Light light, vec3 position, vec3 to_light) {
    vec3 share = vec3(1.0);
#ifdef MAPS
    view_depth = dot(position, forward);
    ShadowCoord coord = shadow_coord(light, cascade_at(light), position, to_light);
    // A map ends where its casters' shadows do, but the air goes on.
    bool is_mapped = light.map.first_view != 0 && coord.texel == clamp(coord.texel, coord.rect.xy, coord.rect.zw) && coord.rect.z > 0.0;
    share *= is_mapped ? tap(coord, vec2(0.0)) : 1.0;
#ifdef TINTS
    if (is_mapped && light.is_tinted) share *= glass_at(light, coord, vec2(0.0), textureSize(atlas_tints, 0).z).rgb;
#endif
#endif
    return mix(light.in_shadow, vec3(1.0), share) * light_texture_at(light, position);
}

// The part of a line that is within a spot's cone. `start` is from the lamp.
vec2 within_cone(Light light, vec3 start, vec3 way) {
    float cosine = light.cone_offset / light.cone_scale, along = dot(way, light.direction), ahead = dot(start, light.direction);
    vec3 terms = vec3(along * along, along * ahead, ahead * ahead) - cosine * cosine * vec3(1.0, dot(way, start), dot(start, start));
    float a = abs(terms.x) < 1e-7 ? 1e-7 : terms.x, discriminant = terms.y * terms.y - a * terms.z;
    vec2 roots = -terms.y / a + vec2(-1.0, 1.0) * (sqrt(max(discriminant, 0.0)) / abs(a));
    if (a > 0.0) return along > 0.0 ? vec2(roots.y, 1e30) : vec2(-1e30, roots.x);
    return ahead - along * terms.y / a > 0.0 ? roots : vec2(0.0);
}

// Steps are spaced by the share of the picture that the fog has taken, and closer near the eye, where shafts look widest.
vec3 of_sun(Light light, vec3 start, vec3 way, float end, float jitter) {
    float taken = 1.0 - exp(-extinction * end);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < STEPS && end > 0.0; ++i) {
        float share = (float(i) + jitter) / float(STEPS);
        float travel = -log(1.0 - taken * share * (0.3 + 0.7 * share)) / extinction;
        sum += reaching(light, start + way * travel, light.vector) * (0.3 + 1.4 * share);
    }
    return sum * (taken * phase(dot(way, light.vector)));
}

// Steps are at equal angles as the lamp sees them, which cancels the inverse square (Kulla and Fajardo).
vec3 of_lamp(Light light, vec3 start, vec3 way, float end, float jitter) {
    vec3 from_lamp = start - light.vector;
    float nearest = -dot(from_lamp, way), miss = length(from_lamp + way * nearest);
    float half_chord = sqrt(max(1.0 / max(light.inverse_range2, 1e-30) - miss * miss, 0.0));
    vec2 span = vec2(max(nearest - half_chord, 0.0), min(nearest + half_chord, end));
#ifdef SPOTS
    vec2 cone = within_cone(light, from_lamp, way);
    span = vec2(max(span.x, cone.x), min(span.y, cone.y));
#endif
    int steps = span.x < span.y ? STEPS : 0;  // A software driver skips a loop, but not what follows a discard.
    miss = max(miss, max(light.size, 1e-4 * end));
    vec2 angles = atan((span - nearest) / miss);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < steps; ++i) {
        float past = miss * tan(mix(angles.x, angles.y, (float(i) + jitter) / float(STEPS)));
        vec3 position = start + way * (nearest + past), to_light = light.vector - position;
        float strength = lamp_strength(light, to_light) * (miss * miss + past * past);
        sum += reaching(light, position, to_light) * (strength * phase(dot(way, to_light)) * exp(-extinction * (nearest + past)));
    }
    return steps > 0 ? sum * (extinction * (angles.y - angles.x) / miss) : sum;
}

void main() {
    vec3 ray_end = TEXEL(source, ivec2(gl_FragCoord.xy)).xyz;
    vec3 start = position_at(ray_end.xy, 0.0), ray = position_at(ray_end.xy, 1.0) - start;
    // Any four by four rays hold every offset once, so the blur that follows leaves no pattern.
    ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
    float jitter = (float(4 * ((cell.x + 2 * cell.y + (cell.y >> 1)) & 3) + (0x78 >> 2 * cell.y & 3)) + 0.5) / 16.0;
    Light light = light_at(light_number * LIGHT_TEXELS);
#ifdef MORE_SUNS
    light.is_sun = true;
    vec3 sum = of_sun(light, start, normalize(ray), length(ray) * ray_end.z, jitter);
#else
    vec3 sum = of_lamp(light, start, normalize(ray), length(ray) * ray_end.z, jitter);
#endif
    scattered = vec4(sum * light.radiance * (gain / float(STEPS)), 0.0);
}
