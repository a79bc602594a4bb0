// Runs a `PostEffect`'s code.
#include "common/frame.glsl"

uniform sampler2D picture;
uniform sampler2D view_depth;

vec3 light_at(vec2 uv) { return textureLod(picture, uv, 0.0).rgb; }
float depth_at(vec2 uv) { return textureLod(view_depth, uv, 0.0).r; }

#include "user"

out vec4 changed_light;

void main() {
    changed_light = vec4(clamp(effect(gl_FragCoord.xy * inverse_screen_size), 0.0, BRIGHTEST), 0.0);
}
