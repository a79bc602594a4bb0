// Ambient occlusion: the horizon is found both ways along a few slices of the screen, and the cosine-weighted sky
// between them is integrated exactly (Jimenez and others).
#include "common/gbuffer.glsl"

uniform float radius;

out vec4 open;

const int SLICES = 3;
const int STEPS = 7;

// The cosine of the angle from the eye's direction to the highest thing within the radius.
float horizon(GBufferSample here, vec3 to_eye, vec2 reach, float jitter, float lowest) {
    float highest = lowest;
    for (int i = 0; i < STEPS; ++i) {
        float share = (float(i) + jitter) / float(STEPS);
        vec2 pixel = gl_FragCoord.xy + reach * share * sqrt(share) + normalize(reach);
        GBufferSample there = gbuffer_at(ivec2(pixel));
        if (pixel != clamp(pixel, vec2(0.0), screen_size)) break;
        vec3 between = there.position - here.position;
        float distance = length(between);
        if (there.depth >= 0.0 && distance < radius && dot(between, here.normal) > 0.03 * distance) {
            highest = max(highest, dot(between, to_eye) / distance);
        }
    }
    return highest;
}

// The sky from the eye's direction round to an angle, weighed for a normal at `lean`.
float arc(float angle, float lean) {
    return 0.25 * (cos(lean) + 2.0 * angle * sin(lean) - cos(2.0 * angle - lean));
}

void main() {
    GBufferSample here = gbuffer_at(ivec2(gl_FragCoord.xy));
    vec3 to_eye = towards_eye(here.position);
    float pixels = min(radius / pixel_size_at(abs(here.depth)), 0.5 * screen_size.y);
    // Any five by five pixels hold every turn once, so the blur that follows leaves no pattern.
    ivec2 cell = ivec2(gl_FragCoord.xy) % 5;
    int index = 5 * ((cell.x + 2 * cell.y) % 5) + cell.y;
    float turn = (float(index) + 0.5) / 25.0, jitter = (float(index * 11 % 25) + 0.5) / 25.0;
    vec2 sum = vec2(0.0);
    for (int slice = 0; slice < SLICES; ++slice) {
        float angle = PI * (float(slice) + turn) / float(SLICES);
        vec2 heading = vec2(cos(angle), sin(angle));
        vec3 sideways = normalize(half_right) * heading.x + normalize(half_up) * heading.y;
        sideways = normalize(sideways - to_eye * dot(sideways, to_eye));
        vec2 normal = vec2(dot(here.normal, to_eye), dot(here.normal, sideways));
        float lean = atan(normal.y, max(normal.x, 1e-4));
        vec2 jitters = fract(jitter + (float(slice) + vec2(0.0, 0.5)) / float(SLICES));
        float ahead = acos(clamp(horizon(here, to_eye, heading * pixels, jitters.x, -sin(lean)), -1.0, 1.0));
        float behind = acos(clamp(horizon(here, to_eye, -heading * pixels, jitters.y, sin(lean)), -1.0, 1.0));
        float whole = arc(lean + 0.5 * PI, lean) + arc(lean - 0.5 * PI, lean);
        sum += length(normal) * vec2(arc(ahead, lean) + arc(-behind, lean), whole);
    }
    open = vec4(here.depth < 0.0 ? 1.0 : sum.x / max(sum.y, 1e-6));
}
