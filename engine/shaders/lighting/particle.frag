// A particle. One that does not glow scatters light alike every way, and is shadowed as glass is.
#define PARTICLE

in vec2 corner;
in vec3 position;
flat in vec4 color;
flat in vec4 style;
flat in vec2 depth_and_diameter;

float view_depth;
const vec3 facet = vec3(0.0, 1.0, 0.0);

#include "lighting/lighting.glsl"

uniform sampler2DRect source;  // The depth of the nearest transparent surface.
uniform sampler2DArray particle_textures;  // Premultiplied.

out vec4 picture;

// It thins out where it nears a surface behind it, so that no line shows where the two meet.
float softness() {
    float furthest = 0.0;
    for (int i = 0; i < SAMPLE_COUNT; ++i) {
        float depth = sample_key(ivec2(gl_FragCoord.xy), i).x;
        furthest = max(furthest, depth < 0.0 ? 1e30 : depth);
    }
    return smoothstep(0.0, 0.4 * depth_and_diameter.y + 1e-9, furthest - view_depth);
}

void main() {
    vec4 look = vec4(color.rgb, color.a * smoothstep(0.0, 0.8, 1.0 - dot(corner, corner)));
#ifdef TEXTURED
    vec4 texel = texture(particle_textures, vec3(corner * vec2(0.5, -0.5) + 0.5, style.z - 1.0));
    if (style.z > 0.0) look = color * vec4(texel.rgb / max(texel.a, 1e-4), texel.a);
#endif
#if defined(BEHIND_GLASS)
    if (gl_FragCoord.z <= texture(source, gl_FragCoord.xy).r) discard;
#elif defined(BEFORE_GLASS)
    if (gl_FragCoord.z > texture(source, gl_FragCoord.xy).r) discard;
#endif
    view_depth = depth_and_diameter.x;
    float alpha = look.a * softness() * (1.0 - fog_at(position));
    if (alpha < 0.002) discard;
#ifdef LIT
    shadow_position = position;
    Surface surface = Surface(look.rgb, alpha, 0.0, 1.0, vec3(0.0), 1.0, facet, facet, position + eye_in_world, corner, time);
    surface.occlusion = floored(sky_share(position, vec3(0.0), facet, towards_eye(position)));
    if (style.y > 0.0) look.rgb = radiance_of(surface);
#endif
#ifdef GLOW
    picture = vec4(scene_color(look.rgb).a * alpha * (1.0 - style.y));
#else
    picture = vec4(scene_color(look.rgb).rgb * alpha, alpha * (1.0 - style.x));
#endif
}
