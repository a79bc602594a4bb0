// A square that faces the eye.
#include "common/frame.glsl"
#include <Particle>

out vec2 corner;
out vec3 position;
flat out vec4 color;
flat out vec4 style;  // The fields from `is_additive` on.
flat out vec2 depth_and_diameter;

void main() {
    Particle particle = this_instance();
    corner = vec2((0x16 >> gl_VertexID) & 1, (0x34 >> gl_VertexID) & 1) * 2.0 - 1.0;
    position = particle.position + (normalize(half_right) * corner.x + normalize(half_up) * corner.y) * (0.5 * particle.diameter);
    gl_Position = clip_from_world * vec4(position + eye, 1.0);
    color = particle.color;
    style = vec4(particle.is_additive, particle.is_lit, particle.picture, particle.layers);
    depth_and_diameter = vec2(dot(particle.position, forward), particle.diameter);
}
