// Keeps light out of rooms whose walls are thinner than a filter is wide.
//
// A map cannot tell the floor on one side of such a wall from the floor on the other, and may not show the wall at all
// if the light runs along it. The G-buffer does show it, so a surface that is near one is looked up further from it too.
#include "common/gbuffer.glsl"

// The way along a surface to where a filter of that radius is clear of each wall that the light is behind; or zero.
vec3 clear_of_walls(vec3 position, vec3 normal, vec3 to_light, float radius, bool is_wanted) {
    float cosine = dot(normal, to_light);
    vec3 aside = cross(normal, to_light + vec3(3e-4, 5e-4, 7e-4));
    aside *= radius * inversesqrt(dot(aside, aside));
    vec3 ahead = cross(aside, normal) / max(cosine, 0.01);  // The filter is an ellipse on the surface.
    vec3 lift = normal * max(0.5 * radius, 1.5 * pixel_size_at(view_depth));  // Clear of the pixel that the crease is in.
    vec3 arm = ahead, next_arm = aside, away = vec3(0.0), place = position + 1.5 * arm;
    GBufferSample wall;
    vec3 push = vec3(0.0);  // From a wall that has been found, and is yet to be confirmed.
    // Finding a wall and confirming it take turns at one fetch, as a driver that skips no branch pays for each.
    for (int probes = is_wanted ? 4 : 0; probes > 0;) {
        GBufferSample seen = sample_at(ivec2(pixel_at(place + lift)), 0);
        bool confirms = push != vec3(0.0);
        // The eye must not see past a wall where the filter meets it, as it would beside a post.
        if (confirms && seen.depth >= 0.0 && dot(wall.position - seen.position, wall.normal) < 0.5 * radius) away += push;

        wall = seen;
        vec3 between = position - wall.position;
        vec2 across = vec2(dot(ahead, wall.normal), dot(aside, wall.normal));
        float gap = dot(between + away, wall.normal), needed = length(across);
        bool is_near = wall.depth >= 0.0 && gap > -0.3 * radius && gap < needed && dot(between, between) < 1e3 * dot(arm + lift, arm + lift);
        vec3 outwards = wall.normal - normal * dot(wall.normal, normal);
        bool stands_up = dot(between, normal) < 0.0 && dot(outwards, outwards) > 0.1;
        if (!confirms && is_near && stands_up && dot(wall.normal, to_light) < 0.05) {
            push = outwards * ((needed - gap) / dot(outwards, outwards));
            place = position + away - mat2x3(ahead, aside) * across * (gap / (needed * needed + 1e-30));
        } else {
            vec3 last_arm = arm;
            arm = next_arm;
            next_arm = -last_arm;
            push = vec3(0.0);
            place = position + 1.5 * arm;
            --probes;
        }
    }
    return away;
}
