// The depth pass. It may also record the surface, for the passes that work on the screen.
#include "base_color.glsl"
#include "facet.glsl"
#include "surface_buffer.glsl"

#define VARYING in
#include "model_varyings.glsl"

out vec4 recorded;

void main() {
#ifdef DEPTH_ONLY
    recorded = vec4(1.0);
#else
    recorded = vec4(dot(position, forward), owner, folded(facet_normal(position)));
#endif
#if defined(BLEND)
    if (base_color(material_color * tint, uvs).a < 0.98) discard;
#elif defined(CUTOUT)
    float margin = base_color(material_color * tint, uvs).a - material_finish.z;
#ifdef SOFT_CUT
    recorded.a = margin / max(fwidth(margin), 1e-4) + 0.5;  // As coverage, this fades the edge over one pixel.
    if (recorded.a <= 0.0) discard;
#else
    if (margin < 0.0) discard;
#endif
#endif
}
