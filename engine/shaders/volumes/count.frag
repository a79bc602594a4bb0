// A face of a volume. The stencil counts it by itself; a float count adds what this writes.
#include "common/gbuffer.glsl"

#define VARYING in
#include "volumes/varyings.glsl"

uniform vec2 front_and_back;
uniform sampler2DMS sample_buffer;
uniform int only_sample;

out float counted;

void main() {
    counted = gl_FrontFacing ? front_and_back.x : front_and_back.y;
    // A proxy does not shadow its own model.
#if defined(OWNER) && defined(SAMPLES)
    if (texelFetch(sample_buffer, ivec2(gl_FragCoord.xy), only_sample).y == owner) discard;
#elif defined(OWNER)
    if (gbuffer_at(ivec2(gl_FragCoord.xy)).owner == owner) discard;
#endif
}
