#define AFTER_SCREEN_RAYS
#include "lighting/scene_color.glsl"

noperspective in vec3 ray_start;
noperspective in vec3 ray;

out vec4 picture;

void main() {
    picture = encoded(sky_color(ray_start, ray));
}
