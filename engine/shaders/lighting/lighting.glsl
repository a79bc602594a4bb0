// Lights a surface: by the sky, the first sun, and the lights listed for this tile of the screen.
// The shader that includes this sets `position`, `view_depth`, `facet`, `unbumped`, `facet_lean` and `owner` first.
#include "maps/maps.glsl"
#include "lighting/masks.glsl"
#include "lighting/projection.glsl"
#include "common/surface.glsl"
#include "lighting/scene_color.glsl"
#include "sky/shadows.glsl"
#include <LightTiles>
#include "user"

#if defined(PARTICLE)
#define shade(surface, to_light) (0.25 * surface.color)  // So that under the default sun and sky it shows its colour.
#define sky_light(surface) (surface.color * sky_irradiance(vec3(0.0, 0.3, 0.0)) * (DAYLIGHT.ambient * surface.occlusion))
#define own_layers int(style.w)
#elif !defined(OWN_SHADE)
#define shade standard_shade
#endif

uniform ivec2 light_lists;  // Their first texel in the light table, and their length. Each is ended by -1.
uniform float occlusion_strength;
uniform int shown_light;
#ifndef PARTICLE
uniform int own_layers;
#endif

vec3 shadow_position;

// Whether the light shines on the far side of a surface that lets some through.
bool is_backlit(vec3 to_light) {
#ifdef BACKLIT
    return dot(facet, to_light) < 0.0;
#else
    return false;
#endif
}

// The share of a light that reaches this point.
vec3 visibility(Light light, vec3 to_light) {
#ifdef PARTICLE
    vec3 normal = to_light;
#else
    vec3 normal = is_backlit(to_light) ? -facet : facet;
#endif
    float share = is_backlit(to_light) ? 1.0 : mask_visibility(light);
#ifdef MAPS
#ifdef BACKLIT  // A mask is of the near side.
    if (is_backlit(to_light) && light.whole_map != 0) light = with_map(light, light.whole_map);
#endif
    share *= map_visibility(light, shadow_position, normal, to_light);
#ifdef OWNER
    share = min(share, proxy_map_visibility(light, shadow_position, normal));
#endif
#endif
#ifdef TINTS
    return share * map_tint(light, shadow_position, normal, to_light);
#else
    return vec3(share);
#endif
}

// The shadow terminator problem: on a smooth mesh a facet that turns from the light is shadowed whole, while its normals
// still face the light. So the light fades out just before the first facet can turn, which leaves no saw teeth.
float terminator_fade(Light light, vec3 to_light) {
#if defined(RECEIVES) && !defined(BACKLIT)
    float turning = min(facet_lean.x, facet_lean.x * length(to_light.xz) + facet_lean.y * abs(to_light.y));
    if (light.casts) return clamp(2.0 * dot(unbumped, to_light) / (max(turning, 0.0) + 1e-6) - 1.7, 0.0, 1.0);
#endif
    return 1.0;
}

vec3 lit_by(Light light, Surface surface) {
    vec3 to_light = light.vector;
    float strength = 1.0;
    if (!light.is_sun) {
        to_light -= position;
        strength = lamp_strength(light, to_light);
    }
#ifdef LAYERS
    strength *= float((light.layers & own_layers) != 0);
#endif
    vec3 share = mix(light.in_shadow, vec3(1.0), visibility(light, to_light) * terminator_fade(light, to_light));
    return shade(surface, to_light) * light.radiance * share * strength * light_texture_at(light, position);
}

// Moves along the tile's list to the next light that may reach this point; negative at its end.
int next_light(inout int entry, vec3 normal) {
    int first;
    bool misses;
    do {
        first = int(fetch(light_table, entry++).r);
        Light light = light_at(max(first, 0));
        vec3 offset = light.vector - position;
        misses = dot(offset, offset) * light.inverse_range2 >= 1.0;
#if !defined(PARTICLE) && !defined(OWN_SHADE) && !defined(BACKLIT)
        misses = misses || dot(light.is_sun ? light.vector : offset, normal) <= 0.0;
#endif
    } while (first >= 0 && misses);
    return first;
}

vec3 radiance_of(Surface surface) {
    vec3 sum = surface.emission;
#ifdef SUN
    Light sun = DAYLIGHT.sun;
    sun.is_sun = true;  // So that the compiler drops a lamp's branches.
    sum += lit_by(sun, surface);
#endif
    sum += sky_light(surface);  // Worked out while the sun's texels are on their way.
#ifdef LISTS
    ivec2 tile = ivec2(gl_FragCoord.xy * inverse_screen_size * vec2(TILES_ACROSS, TILES_UP));
    int entry = light_lists.x + light_lists.y * (tile.y * TILES_ACROSS + tile.x);
    int first = next_light(entry, surface.normal);
    if (first >= 0) {
        do {
            sum += lit_by(light_at(first), surface);
            first = next_light(entry, surface.normal);
        } while (first >= 0);
    }
#endif
    return sum;
}

Light light_shown() {
    return light_at(shown_light * LIGHT_TEXELS);
}

// The surface's colour in the picture, or what the view shows of it instead.
vec4 shown(Surface surface) {
    vec4 picture;
    find_soft_pixel(view_depth);
    shadow_position = at_own_samples(position, view_depth, facet);
    float sky = sky_share(shadow_position, facet, surface.normal, surface.to_eye), open = 1.0;
    surface.occlusion *= floored(sky);
#ifdef OCCLUSION  // The probes have counted much of what the screen's occlusion finds, unless they have found far more.
    open = soft_mask(0.0, 0.0);
    surface.occlusion *= mix(1.0, min(open / max(sky, 0.75), 1.0), occlusion_strength);
#endif
    // Fog is lit along its whole way, so it darkens only where both ends are well enclosed.
    vec3 fog = color_of_fog(-surface.to_eye) * floored(min(2.5 * max(sky, root_at_eye() * root_at_eye()), 1.0));

#if defined(SHOW_VISIBILITY)
    Light light = light_shown();
    vec3 to_light = normalize(light.is_sun ? light.vector : light.vector - position);
    picture = vec4(vec3(dot(visibility(light, to_light), vec3(1.0 / 3.0))), 0.0);
#elif defined(SHOW_SKY)
    picture = vec4(vec3(sky), 0.0);
#elif defined(SHOW_OCCLUSION)
    picture = vec4(vec3(open), 0.0);
#else
#ifdef UNLIT
    vec3 radiance = surface.color;
#else
    vec3 radiance = radiance_of(surface);
#endif
#if defined(FOG) && defined(TRANSPARENT)  // What it transmits has the fog in front of it already.
    radiance = mix(radiance, fog * (1.0 - transmission_of(surface) * surface.color), fog_at(position));
#elif defined(FOG)
    radiance = mix(radiance, fog, fog_at(position));
#endif
    picture = scene_color(radiance);
#endif

#ifdef SHOW_CASCADES
    float hue = 0.3 * float(cascade_at(light_shown()));
    picture.rgb = (0.15 + picture.rgb) * (0.55 + 0.45 * cos(2.0 * PI * (hue - vec3(0.0, 0.333, 0.667))));
#endif
    return picture;
}
