#include "common/recording.glsl"

in float depth;
flat in vec3 words;

void main() {
    record(vec4(depth, words));
}
