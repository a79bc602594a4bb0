// One triangle that covers the screen at the far plane, with each pixel's ray and the daylight.
#include "lighting/daylight.glsl"
#include "common/frame.glsl"

#ifdef SOFTWARE_DRIVER
flat out vec4 flat_daylight[DAYLIGHT_TEXELS];
#endif
noperspective out vec3 ray_start;  // From the eye.
noperspective out vec3 ray;        // For each unit of depth.

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 1.0, 1.0);
    vec3 across = half_right * gl_Position.x + half_up * gl_Position.y;
    ray_start = across * (1.0 - perspective);
    ray = forward + across * perspective;
#ifdef SOFTWARE_DRIVER
    flat_daylight = daylight_texels;
#endif
}
