// Reads the probes once at the camera, for a surface that faces up. Every pixel uses the answer.
#include "sky/probes.glsl"

out vec4 root;

void main() {
    root = vec4(root_of_sky_share(vec3(0.0), Lift(vec3(0.0), vec3(0.0)), vec3(0.0, 1.0, 0.0), 0.0));
}
