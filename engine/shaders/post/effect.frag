// Runs a `PostEffect`'s code.
#include "common/frame.glsl"

uniform sampler2D picture;
uniform sampler2D view_depth;

// An effect counts rows from the top, as textures do, and a picture counts them from the bottom.
vec2 flipped(vec2 uv) { return vec2(uv.x, 1.0 - uv.y); }
vec3 light_at(vec2 uv) { return textureLod(picture, flipped(uv), 0.0).rgb; }
float depth_at(vec2 uv) { return textureLod(view_depth, flipped(uv), 0.0).r; }

#include "user"

out vec4 changed_light;

void main() {
    changed_light = vec4(clamp(effect(flipped(gl_FragCoord.xy * inverse_screen_size)), 0.0, BRIGHTEST), 0.0);
}
