// Depth, for the texels of a caster that stop all light, and whose proxy it is.
#include "common/base_color.glsl"
#include <Owners>

#if defined(CUTOUT) || defined(BLEND)
in vec4 uvs;
in vec4 color;
flat in vec2 cutoff_and_transmission;
#endif
#ifdef OWNER
flat in float owner;
#else
const float owner = 0.0;
#endif

out float stored_owner;

void main() {
#if defined(BLEND)
    if (base_color(color, uvs).a < 0.9) discard;  // Fainter texels are left to the tints.
#elif defined(CUTOUT)
    if (base_color(color, uvs).a < cutoff_and_transmission.x) discard;
#endif
    stored_owner = owner / MOST_OWNERS;
}
