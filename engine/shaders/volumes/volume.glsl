// The shape of a shadow volume, shared by every way of extruding one.
#include "common/frame.glsl"
#include <Caster>
#include <Volume>

uniform sampler2DRect caster_table;

const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);

Caster caster_at(float row) {
    return fetch_Caster(caster_table, CASTER_TEXELS * int(row));
}

// The plane where a caster's volume ends, facing the light: the floor, or one square to the ray through the caster at
// the lamp's range. It is zero if some ray through the caster would meet neither.
vec4 end_of(Caster caster) {
    if (light.w == 0.0) return end_plane;
    vec3 offset = caster.center - light.xyz;
    float distance = length(offset);
    bool in_front = light_range > 0.0 && distance > 1.1 * caster.radius;
    bool below = light.y - caster.top > 0.02 * caster.radius;
    bool floor_first = dot(end_plane, light) * distance < -offset.y * light_range;
    if (below && (floor_first || !in_front)) return end_plane;
    return in_front ? vec4(-offset / distance, dot(offset, light.xyz) / distance + light_range) : vec4(0.0);
}

vec4 near_end(vec3 point) {
    return clip_from_world * vec4(point, 1.0);
}

vec4 far_end(vec3 point, vec4 end) {
    vec3 away = point * light.w - light.xyz;
    float travel = max(dot(end, vec4(point, 1.0)), 0.0) / max(-dot(end.xyz, away), 1e-30);
    return clip_from_world * (end == vec4(0.0) ? vec4(away + point * far_w, far_w) : vec4(point + away * travel, 1.0));
}

// A z-pass volume without caps is open at its far end, and an eye beyond that end would look in. Since the end is
// flat, a fan of one triangle for each silhouette edge closes it.
bool needs_far_cap(vec4 end) {
    return end != vec4(0.0) && dot(end, vec4(eye, 1.0)) < near_radius;
}

// The corners of an edge's side: a, its far end, b, and its far end; and then the middle of the far cap.
vec4 side_corner(int corner, vec3 a, vec3 b, Caster caster, out float extruded) {
    vec4 end = end_of(caster);
    vec3 point = corner == 2 || corner == 3 ? b : corner == 4 && needs_far_cap(end) ? caster.center : a;
    extruded = float(corner != 0 && corner != 2);
    return extruded > 0.0 ? far_end(point, end) : near_end(point);
}

// Whether a cap lies in a face that the eye sees. `outward` is 1 or -1 for the side of it that is drawn, or 0.
bool is_in_seen_face(vec3 a, vec3 b, vec3 c, float outward) {
    vec3 normal = cross(b - a, c - a) * outward, to_eye = mix(-forward, eye - a, perspective);
    bool is_whole = min(dot(a, forward), min(dot(b, forward), dot(c, forward))) > dot(eye, forward) + near_radius;
    return is_whole && dot(normal, to_eye) > 0.02 * length(normal) * length(to_eye);  // Edge on, the rasteriser may disagree.
}

// One corner of the near cap's triangle or, wound the other way, the far cap's. A near cap in a face that is seen must
// fail the depth test all over. So z-pass, which has no far cap, drops it; and z-fail sends it to the far plane.
vec4 cap_corner(int corner, vec3 a, vec3 b, vec3 c, float outward, Caster caster) {
    vec3 point = corner == 0 || corner == 5 ? a : corner == 1 || corner == 4 ? b : c;
    vec4 near = near_end(point);
    if (is_in_seen_face(a, b, c, outward)) near = CORNERS_EACH == 3 ? NOWHERE : near.xyww;
    return corner < 3 ? near : far_end(point, end_of(caster));
}

// One of the six corners around an edge's penumbra: a wedge that is sharp along the edge, and opens as the
// light's size says. It is built square to the light's rays, which keeps it convex, so each pixel is covered once.
vec4 wedge_corner(int corner, vec3 a, vec3 b) {
    const float WIDEST = 1.5;  // Radians.
    vec3 ray_a = normalize(a * light.w - light.xyz), ray_b = normalize(b * light.w - light.xyz);
    vec3 z = normalize(ray_a + ray_b);
    vec3 y = normalize(cross(z, b - a)), x = cross(y, z);
    float first = min(dot(a, z), dot(b, z));
    vec3 near_a = a - ray_a * ((dot(a, z) - first) / dot(ray_a, z));
    vec3 near_b = b - ray_b * ((dot(b, z) - first) / dot(ray_b, z));
    float opening = light.w > 0.0 ? asin(min(light_size / (first - dot(light.xyz, z)), 0.95)) : atan(light_size);
    float outermost = min(asin(min(abs(dot(ray_b, x)), 1.0)) + 1.05 * opening, WIDEST);
    vec3 along = x * tan(outermost), across = y * (1.05 * tan(opening) / cos(outermost));

    float depth = light_range > 0.0 ? light_range : scene_size;
    float descent = -dot(end_plane.xyz, z) - abs(dot(end_plane.xyz, along)) - abs(dot(end_plane.xyz, across));
    float height = max(dot(end_plane, vec4(near_a, 1.0)), dot(end_plane, vec4(near_b, 1.0)));
    if (descent > 0.0) depth = clamp(height / descent, 0.0, depth);

    vec3 point = (corner & 1) == 0 ? near_a : near_b;
    if (corner >= 2) point += depth * (z + along * ((corner & 1) == 0 ? -1.0 : 1.0) + across * (corner < 4 ? -1.0 : 1.0));
    return near_end(point);
}
