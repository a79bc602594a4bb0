#include "sky.glsl"
#include "tone_map.glsl"

out vec4 picture;

void main() {
    // An orthographic view has only one direction, so it is given the sky of a narrow perspective.
    vec3 across = position_at(gl_FragCoord.xy, 1.0) - forward;
    vec3 direction = normalize(forward + across * mix(0.2 / length(half_up), 1.0, perspective));
    vec3 color = sky_radiance(direction.y, 0.0);
    if (fog_density > 0.0) color = mix(fog_color, color, smoothstep(0.0, 0.3, abs(direction.y)));
    picture = tone_mapped(color);
    picture.rgb += (pixel_noise(gl_FragCoord.xy) - 0.5) * sqrt(picture.rgb) / 128.0;  // Hides bands.
}
