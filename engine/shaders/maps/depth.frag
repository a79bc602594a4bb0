// Depth, for the texels of a caster that stop all light, and whose proxy it is.
#include <Owners>

#define VARYING in
#include "maps/varyings.glsl"

#if defined(CUTOUT) || defined(BLEND)
#include "common/holes.glsl"
#endif

out float stored_owner;

void main() {
#if defined(BLEND)
    if (base_color(MATERIAL.color * tint, uvs).a < 0.9) discard;  // Fainter texels are left to the tints.
#elif defined(CUTOUT)
    float share = solid_share(base_color(MATERIAL.color * tint, uvs).a);
    if (is_hole(share, phase)) discard;
#endif
    stored_owner = owner / MOST_OWNERS;
}
