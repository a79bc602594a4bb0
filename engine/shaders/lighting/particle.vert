// A square that faces the eye.
#include "common/frame.glsl"

layout(location = 5) in vec4 place;  // From the eye; w is the diameter.
layout(location = 6) in vec4 instance_color;
layout(location = 7) in vec4 mode;   // x: 1 to add light, 0 to cover.

out vec2 corner;
flat out vec4 color;
flat out vec4 position_and_additive;

void main() {
    corner = vec2((0x16 >> gl_VertexID) & 1, (0x34 >> gl_VertexID) & 1) * 2.0 - 1.0;
    vec3 position = place.xyz + (normalize(half_right) * corner.x + normalize(half_up) * corner.y) * (0.5 * place.w);
    gl_Position = clip_from_world * vec4(position + eye, 1.0);
    color = instance_color;
    position_and_additive = vec4(place.xyz, mode.x);
}
