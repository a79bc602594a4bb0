// What is the same for a whole frame. "World" positions are less an origin near the eye, so that float32 is enough;
// positions for shading are less the eye itself.
#include <Frame>

const float PI = 3.14159265;
const float BRIGHTEST = 60000.0;  // That a half float holds.

// From the eye to the point at a depth behind a place on the screen.
vec3 position_at(vec2 pixel, float depth) {
    vec2 screen = pixel * inverse_screen_size * 2.0 - 1.0;
    return forward * depth + (half_right * screen.x + half_up * screen.y) * mix(1.0, depth, perspective);
}

// The other way.
vec2 pixel_at(vec3 position) {
    vec2 screen = vec2(dot(position, half_right) / dot(half_right, half_right), dot(position, half_up) / dot(half_up, half_up));
    return (screen / max(mix(1.0, dot(position, forward), perspective), 1e-30) + 1.0) * 0.5 * screen_size;
}

float pixel_size_at(float depth) {
    return unit_pixel * mix(1.0, depth, perspective);
}

vec3 towards_eye(vec3 position) {
    return normalize(perspective > 0.0 ? -position : -forward);
}

// From 0 to 1, and far from its neighbours' values: a rank-1 lattice on the plastic number.
float pixel_noise(vec2 pixel) {
    return fract(dot(floor(pixel), vec2(0.7548777, 0.5698403)));
}
