// Depth, less any holes. It may also record each sample's depth and owner, for `lighting/masks.glsl` and for proxies.
#include "common/frame.glsl"

#define VARYING in
#include "common/model_varyings.glsl"

#ifdef HOLES
#include "common/material.glsl"
#include "user"
#endif

out vec4 recorded;

void main() {
#ifdef DEPTH_ONLY
    recorded = vec4(1.0);
#else
    recorded = vec4(view_depth, owner, 0.0, 1.0);
#endif
#ifdef HOLES
    float side = gl_FrontFacing ? 1.0 : -1.0;
    Surface surface = surface_here(normalize(unbumped_direction(facet_direction(position), side).xyz), side);
#ifdef OWN_PAINT
    paint(surface);
#endif
#if defined(BLEND)
    if (surface.alpha < 0.98) discard;
#elif defined(CUTOUT)
    recorded.a = edge_coverage(surface.alpha - MATERIAL.alpha_cutoff);
    if (recorded.a <= 0.0) discard;
#endif
#endif
}
