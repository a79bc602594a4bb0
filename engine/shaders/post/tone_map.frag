// Tone-maps the whole picture, when it was kept as linear light for an effect.
#include "post/tone_map.glsl"

uniform sampler2D picture;
uniform vec2 inverse_size;

out vec4 mapped;

void main() {
    mapped = tone_mapped(texture(picture, gl_FragCoord.xy * inverse_size).rgb);
}
