// A square that faces the eye.
#include "common/frame.glsl"
#include <Particle>

out vec2 corner;
flat out vec4 color;
flat out vec4 position_and_additive;

void main() {
    Particle particle = this_instance();
    corner = vec2((0x16 >> gl_VertexID) & 1, (0x34 >> gl_VertexID) & 1) * 2.0 - 1.0;
    vec3 position = particle.position + (normalize(half_right) * corner.x + normalize(half_up) * corner.y) * (0.5 * particle.diameter);
    gl_Position = clip_from_world * vec4(position + eye, 1.0);
    color = particle.color;
    position_and_additive = vec4(particle.position, particle.additive);
}
