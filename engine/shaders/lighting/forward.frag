// Forward shading.
#define VARYING in
#include "common/model_varyings.glsl"

vec3 facet;
vec3 unbumped;

#include "common/material.glsl"
#include "common/holes.glsl"
#include "lighting/lighting.glsl"

layout(location = 0, index = 0) out vec4 picture;
#ifdef TRANSPARENT
layout(location = 0, index = 1) out vec4 let_through;
#endif

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    facet = normalize(facet_direction(position));
    unbumped = normalize(unbumped_direction(facet, side));
    Surface surface = surface_here(unbumped, side);
#ifdef TRANSPARENT
    find_unhidden_samples(position, view_depth);
#else
    find_own_samples(view_depth);
#endif
#ifdef OWN_PAINT
    paint(surface);
#endif
    picture = encoded(shown(surface));
    float alpha = opacity(surface.alpha);  // It may take derivatives, which are undefined after a discard.
#ifdef CUTOUT  // Equal depth alone would let a hole paint over another cutout in the same plane.
    if (alpha <= 0.0) discard;
#endif
#ifdef BY_SIDES
    if (side != only_side) discard;
#endif
#ifdef TRANSPARENT
    float transmission = transmission_of(surface);
    picture *= alpha;
    let_through = vec4(1.0 - alpha + alpha * transmission * surface.color, 1.0 - alpha + alpha * transmission);
#if defined(SHOW_VISIBILITY) || defined(SHOW_OCCLUSION)
    let_through = vec4(1.0 - alpha);
#endif
#endif
}
