// Lights a surface: by the sky, the first sun, and the lights listed for this tile of the screen.
// The shader that includes this sets `position`, `view_depth`, `facet`, `unbumped` and `owner` first.
#include "maps/maps.glsl"
#include "lighting/masks.glsl"
#include "common/surface.glsl"
#include "lighting/scene_color.glsl"
#include <LightTiles>
#include "user"

#ifndef OWN_SHADE
#define shade standard_shade
#endif

uniform sampler2DRect light_lists;  // A row for each tile, of first texels in the light table, ended by -1.
uniform float occlusion_strength;
uniform int shown_light;
uniform int own_layers;

// The share of a light that reaches this point.
vec3 visibility(Light light, vec3 to_light) {
    vec3 share = vec3(mask_visibility(light));
#ifdef MAPS
    share *= map_visibility(light, position, facet, to_light);
#endif
#ifdef TINTS
    share *= map_tint(light, position, facet, to_light);
#endif
    return share;
}

// On a smooth mesh a facet that turns from the light is shadowed whole, while its normals still face it. Fading the
// light out before any can leaves no saw teeth.
float terminator_fade(Light light, vec3 to_light) {
#ifdef RECEIVES
    if (light.casts) return clamp(dot(unbumped.xyz, to_light) / (unbumped.w + 1e-6) - 0.8, 0.0, 1.0);
#endif
    return 1.0;
}

vec3 lit_by(Light light, Surface surface) {
    vec3 to_light = light.vector;
    float strength = 1.0;
    if (!light.is_sun) {
        to_light -= position;
        float distance2 = max(dot(to_light, to_light), 1e-30);
        float spent = distance2 * light.inverse_range2;
        float window = max(1.0 - spent * spent, 0.0);
        to_light *= inversesqrt(distance2);
        strength = window * window / max(distance2, light.size * light.size);
#ifdef SPOTS
        float cone = clamp(light.cone_offset - light.cone_scale * dot(to_light, light.direction), 0.0, 1.0);
        strength *= cone * cone;
#endif
    }
#ifdef LAYERS
    strength *= float((light.layers & own_layers) != 0);
#endif
    vec3 share = mix(light.in_shadow, vec3(1.0), visibility(light, to_light) * terminator_fade(light, to_light));
    return shade(surface, to_light) * light.radiance * share * strength;
}

// Moves along the tile's list to the next light that may reach this point; negative at its end.
int next_light(inout ivec2 entry) {
    int first;
    bool misses;
    do {
        first = int(TEXEL(light_lists, entry).r);
        Light light = light_at(max(first, 0));
        entry.x += 1;
        vec3 offset = light.vector - position;
        misses = dot(offset, offset) * light.inverse_range2 >= 1.0;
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
    ivec2 entry = ivec2(0, tile.y * TILES_ACROSS + tile.x);
    int first = next_light(entry);
    if (first >= 0) {
        do {
            sum += lit_by(light_at(first), surface);
            first = next_light(entry);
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
    find_own_samples(view_depth);
#ifdef OCCLUSION
    float open = soft_mask(0.0, 0.0);
#else
    float open = 1.0;
#endif
    surface.occlusion *= mix(1.0, open, occlusion_strength);

#if defined(SHOW_VISIBILITY)
    Light light = light_shown();
    vec3 to_light = normalize(light.is_sun ? light.vector : light.vector - position);
    picture = vec4(vec3(dot(visibility(light, to_light), vec3(1.0 / 3.0))), 0.0);
#elif defined(SHOW_OCCLUSION)
    picture = vec4(vec3(open), 0.0);
#else
#ifdef UNLIT
    vec3 radiance = surface.color;
#else
    vec3 radiance = radiance_of(surface);
#endif
#if defined(FOG) && defined(TRANSPARENT)  // What it transmits has the fog in front of it already.
    radiance = mix(radiance, DAYLIGHT.fog_color * (1.0 - transmission_of(surface) * surface.color), fog_at(position));
#elif defined(FOG)
    radiance = mix(radiance, DAYLIGHT.fog_color, fog_at(position));
#endif
    picture = scene_color(radiance);
#endif

#ifdef SHOW_CASCADES
    float hue = 0.3 * float(cascade_at(light_shown()));
    picture.rgb = (0.15 + picture.rgb) * (0.55 + 0.45 * cos(2.0 * PI * (hue - vec3(0.0, 0.333, 0.667))));
#endif
    return encoded(picture);
}
