// What a light sends each way, before any shadow.
#include "lighting/pictures.glsl"

// A lamp's falloff and cone. It takes the offset to the lamp, and leaves the direction.
float lamp_strength(Light light, inout vec3 to_light) {
    float distance2 = max(dot(to_light, to_light), 1e-30);
    float spent = distance2 * light.inverse_range2;
    float window = max(1.0 - spent * spent, 0.0);
    to_light *= inversesqrt(distance2);
    float strength = window * window / max(distance2, light.size * light.size);
#ifdef SPOTS
    float cone = clamp(light.cone_offset - light.cone_scale * dot(to_light, light.direction), 0.0, 1.0);
    strength *= cone * cone;
#endif
    return strength;
}

#ifdef PROJECTS
#include <Projector>

// Its texture, as `world/light_textures.py` places it.
vec3 light_texture_at(Light light, vec3 position) {
    if (light.projector == 0) return vec3(1.0);
    Projector projector = fetch_Projector(light_table, light.projector);
    vec3 local = (light.is_sun ? position : position - light.vector) * mat3(projector.right, projector.down, projector.ahead);
    vec2 from_middle = light.is_sun ? local.xy : projector.is_point ? equirectangular(local) : local.xy / max(local.z, 1e-9);
    vec2 place = vec3(from_middle + 0.5, 1.0) * mat2x3(projector.u, projector.v) * projector.size;
    if (!projector.is_smooth) place = floor(place) + 0.5;
    return picture_at(projector.first, projector.size, ivec2(projector.wrap_u, projector.wrap_v), place);
}
#else
#define light_texture_at(light, position) 1.0
#endif
