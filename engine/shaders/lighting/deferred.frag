// Lights the surfaces that the depth pass recorded: each pixel once, however many small triangles share its block.
#define AFTER_SCREEN_RAYS
#include "common/gbuffer.glsl"

noperspective in vec3 ray_start;
noperspective in vec3 ray;

vec3 position;
float view_depth;
vec3 facet;
vec4 unbumped;

#include "lighting/lighting.glsl"

out vec4 picture;

void main() {
    uvec4 words = texture(gbuffer, gl_FragCoord.xy);
    vec4 leaning = unpacked_normal(words.y), shading = unpacked_normal(words.z), paint = unpacked_color(words.w);
    view_depth = uintBitsToFloat(words.x);
    position = ray_start + ray * view_depth;
    facet = leaning.xyz;
    unbumped = vec4(shading.xyz, leaning.w);
    picture = shown(Surface(paint.rgb, 1.0, paint.a, shading.w, vec3(0.0), 1.0, shading.xyz, -normalize(ray),
                            position + eye_in_world, vec2(0.0), time));
}
