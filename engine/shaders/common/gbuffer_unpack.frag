// The G-buffer as floats, for the CPU: each pixel's normal, scaled to a length of its owner plus one, and its depth.
#include "common/gbuffer.glsl"

out vec4 unpacked;

void main() {
    GBufferSample surface = gbuffer_at(ivec2(gl_FragCoord.xy));
    unpacked = vec4(surface.normal * (surface.owner + 1.0), surface.depth);
}
