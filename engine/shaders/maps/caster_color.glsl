// A caster's colour and alpha at a texel of a map, after its material's `paint`.
#include "common/holes.glsl"

#ifdef PAINTS
#include "common/surface.glsl"
#include "user"
#endif

vec4 caster_color() {
    vec4 color = base_color(MATERIAL.color * tint);
#ifdef PAINTS
#ifdef NORMALS
    vec3 normal = normalize(world_normal);
#else  // A map's z runs away from its light.
    vec3 normal = normalize(cross(dFdx(world_position), dFdy(world_position)) + 1e-30) * (gl_FrontFacing ? -1.0 : 1.0);
#endif
    // The eye faces it squarely, as a shadow must not depend on a camera.
    Surface surface = Surface(color.rgb, color.a, 0.0, 1.0, vec3(0.0), 1.0, normal, normal, world_position, uvs.xy, time);
    paint(surface);
    color = vec4(surface.color, surface.alpha);
#endif
    return color;
}
