// Lights the surfaces that the depth pass recorded: each pixel once, however many small triangles share its block.
#include "surface_buffer.glsl"

vec3 position;
vec3 facet;
vec4 unbumped;

#include "lighting.glsl"

out vec4 picture;

void main() {
    uvec4 words = texelFetch(surface_buffer, ivec2(gl_FragCoord.xy), 0);
    vec4 leaning = unpacked_normal(words.y), finish = unpacked_normal(words.z), paint = unpacked_color(words.w);
    position = position_at(gl_FragCoord.xy, uintBitsToFloat(words.x));
    facet = leaning.xyz;
    unbumped = vec4(finish.xyz, leaning.w);
    picture = shown(Surface(paint.rgb, 1.0, paint.a, finish.w, vec3(0.0), 1.0, finish.xyz, towards_eye(position),
                            position + eye_in_world, vec2(0.0), time));
}
