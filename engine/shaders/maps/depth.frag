// Depth, for the texels of a caster that stop all light, and whose proxy it is.
#include <Owners>

#define VARYING in
#include "maps/varyings.glsl"

#ifdef SEE_THROUGH
#include "maps/caster_color.glsl"
#endif

out float stored_owner;

void main() {
#if defined(BLEND)
    if (caster_color().a < 0.9) discard;  // Fainter texels are left to the tints.
#elif defined(CUTOUT)
    float share = solid_share(caster_color().a);
    if (is_hole(share, phase)) discard;
#elif defined(PAINTS)
    caster_color();  // It may discard.
#endif
    stored_owner = owner / MOST_OWNERS;
}
