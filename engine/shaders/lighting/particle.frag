#include "lighting/scene_color.glsl"

uniform sampler2DRect source;  // The depth of the nearest transparent surface.

in vec2 corner;
flat in vec4 color;
flat in vec4 position_and_additive;

out vec4 picture;

void main() {
#if defined(BEHIND_GLASS)
    if (gl_FragCoord.z <= texture(source, gl_FragCoord.xy).r) discard;
#elif defined(BEFORE_GLASS)
    if (gl_FragCoord.z > texture(source, gl_FragCoord.xy).r) discard;
#endif
    float alpha = color.a * smoothstep(0.0, 0.8, 1.0 - dot(corner, corner)) * (1.0 - fog_at(position_and_additive.xyz));
    picture = vec4(scene_color(color.rgb).rgb * alpha, alpha * (1.0 - position_and_additive.w));
#ifdef GLOW
    picture = vec4(scene_color(color.rgb).a * alpha);
#endif
}
