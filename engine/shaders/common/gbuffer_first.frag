// The G-buffer of one sample a pixel, from that of several. Each sample holds its surface as at the pixel's middle.
#include "common/gbuffer.glsl"

out vec4 recorded;

void main() {
    recorded = sample_words(ivec2(gl_FragCoord.xy), 0);
}
