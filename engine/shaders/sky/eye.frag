// Reads the probes at the camera once, for every pixel to use.
#include "sky/probes.glsl"

out vec4 root;

void main() {
    root = vec4(read_at_eye());
}
