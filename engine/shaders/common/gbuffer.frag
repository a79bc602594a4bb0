// Records the nearest surface for the passes that work on the screen: with its material, if it is to be lit there too.
#define VARYING in
#include "common/model_varyings.glsl"

#include "common/material.glsl"
#include "common/packing.glsl"
#include "user"
#include "common/covering.glsl"
#include "common/recording.glsl"

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 facet = facet_direction(position);
    Surface surface = surface_here(unbumped_direction(facet, side), side);
#ifdef PAINTS_HOLES
    surface.normal = normalize(surface.normal);
    paint(surface);
#endif
#if defined(CUTS_HOLES)
    cover(solid_share(surface.alpha));
#elif defined(CUTOUT)  // Equal depth alone would let a hole paint over another cutout in the same plane.
    if (solid_share(surface.alpha) <= 0.0) discard;
#endif
    vec3 words = words_of(PackedSurface(facet, facet_lean, surface.normal, surface.color, surface.metallic, surface.roughness));
#ifndef DEFERRED
    words.yz = vec2(0.0, owner);
#endif
    record(vec4(view_depth, words));
}
