// A face of a volume. The stencil counts it by itself; a float count adds what this writes.
#include "common/gbuffer.glsl"

#define VARYING in
#include "volumes/varyings.glsl"

uniform vec2 front_and_back;
uniform int only_sample;

out float counted;

void main() {
    counted = gl_FrontFacing ? front_and_back.x : front_and_back.y;
    // A proxy does not shadow its own model.
#ifdef OWNER
    if (sample_at(ivec2(gl_FragCoord.xy), only_sample).owner == owner) discard;
#endif
}
