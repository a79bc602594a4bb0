// A picture, over a rectangle of the target.
#include "common/srgb.glsl"

uniform sampler2D picture;
uniform vec4 rect;

out vec4 stretched;

void main() {
    vec2 uv = (gl_FragCoord.xy - rect.xy) / (rect.zw - rect.xy);
#ifdef FLIP
    uv.y = 1.0 - uv.y;
#endif
    vec3 color = textureLod(picture, uv, 0.0).rgb;
#ifdef ENCODE  // A window cannot be relied on to encode sRGB itself.
    color = srgb_encoded(color);
#endif
    stretched = vec4(color, 1.0);
}
