// The G-buffer as floats, for the CPU: each pixel's normal, one longer than its owner's number, and its depth.
#include "common/gbuffer.glsl"

out vec4 unpacked;

void main() {
    GBufferSample surface = gbuffer_at(ivec2(gl_FragCoord.xy));
    unpacked = vec4(surface.normal * (surface.owner + 1.0), surface.depth);
}
