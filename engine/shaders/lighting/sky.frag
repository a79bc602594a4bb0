#define AFTER_SCREEN_RAYS
#include "lighting/sky.glsl"
#include "lighting/scene_color.glsl"

noperspective in vec3 ray;

out vec4 picture;

void main() {
    float height = ray.y * inversesqrt(dot(ray, ray));
    vec3 color = sky_radiance(height, 0.0);
#ifdef FOG
    color = mix(DAYLIGHT.fog_color, color, smoothstep(0.0, FOG_HEIGHT, abs(height)));
#endif
    if (color != DAYLIGHT.ground) color *= 0.992 + 0.016 * pixel_noise(gl_FragCoord.xy);  // Noise hides a gradient's bands.
    picture = encoded(scene_color(color));
}
