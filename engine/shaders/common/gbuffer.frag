// Records the nearest surface for the passes that work on the screen: with its material, if it is to be lit there too.
#define VARYING in
#include "common/model_varyings.glsl"

#include "common/material.glsl"
#include "common/gbuffer.glsl"
#include "user"

out uvec4 recorded;

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 facet = facet_direction(position);
    vec4 unbumped = unbumped_direction(facet, side);
    Surface surface = surface_here(unbumped.xyz, side);
#ifdef OWN_PAINT
    surface.normal = normalize(surface.normal);
    paint(surface);
#endif
#ifdef CUTOUT
    if (surface.alpha < MATERIAL.alpha_cutoff) discard;
#endif
    recorded = uvec4(floatBitsToUint(view_depth), packed_normal(facet, unbumped.w), 0u, uint(owner));
#ifdef DEFERRED
    recorded.zw = uvec2(packed_normal(surface.normal, max(surface.roughness, 0.01)), packed_color(surface.color, surface.metallic));
#endif
}
