// Depth, less any holes. It may also record each sample's depth and owner, for `masks.glsl` and for proxies.
#include "base_color.glsl"
#include "frame.glsl"

#define VARYING in
#include "model_varyings.glsl"

out vec4 recorded;

void main() {
#ifdef DEPTH_ONLY
    recorded = vec4(1.0);
#else
    recorded = vec4(dot(position, forward), owner, 0.0, 1.0);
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
