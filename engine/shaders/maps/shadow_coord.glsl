// Where a surface lies in a light's shadow map, with all the bias that it needs.
#include "common/frame.glsl"
#include "lighting/light.glsl"
#include <MapView>

const float STEEPEST = 64.0;       // Steeper surfaces are lifted clear of their own texels instead.
const float STEEP = 10.0;          // Beyond this, a bias along the light could reach through a roof.
const float DEPTH_STEP = 1.5e-7;   // Two and a half steps of a float just under 1.

struct ShadowCoord {
    vec2 texel;         // In the atlas.
    float depth;
    vec2 slope;         // Of the surface's plane: depth per texel.
    float texel_depth;  // The depth that a texel's width spans, along the light.
    float texel_size;   // In the world.
    float distance;     // Along the view's z: from the lamp, or from a sun's near plane.
    vec4 rect;          // The tile. It is empty if nothing casts there.
    float own_slack;    // How far in front, in depth, the surface's own proxy may lie and cast nothing on it.
    bool sees_others;   // Whether anything but that proxy casts.
};

// Where a point lies in one view, given in the view's own axes. The matching matrices are in `shadows/maps/projections.py`.
ShadowCoord coord_in_view(Light light, int view, vec3 local, vec3 normal) {
    MapView placement = fetch_MapView(light_table, light.map.first_view + MAPVIEW_TEXELS * view);
    if (light.is_sun) {
        local += cross(placement.turn, local) + vec3(0.0, 0.0, placement.depth_shift);
        normal += cross(placement.turn, normal);
    }
    ShadowCoord coord;
    coord.rect = placement.rect;
    coord.texel_size = placement.inverse_scale * (light.is_sun ? 1.0 : local.z);
    float incidence = abs(light.is_sun ? normal.z : dot(normal, local) / local.z);
    float slope_lift = light.map.bias.y * clamp(2.0 - incidence * STEEP, 0.0, 1.0);  // It does as much, along the normal.
    float lift = light.map.bias.z + slope_lift * (abs(normal.x) + abs(normal.y));
    local += normal * ((lift + float(incidence < 1.0 / STEEPEST) * float(light.map.kernel)) * coord.texel_size);

    float facing;
    if (light.is_sun) {
        float per_unit = 1.0 / (light.map.far - light.map.near);
        coord.distance = local.z - light.map.near;
        coord.texel = local.xy * placement.scale + placement.origin;
        coord.depth = coord.distance * per_unit;
        coord.texel_depth = coord.texel_size * per_unit;
        facing = normal.z;
    } else {
        float per_z = 1.0 / local.z;
        coord.distance = local.z;
        coord.texel = local.xy * (per_z * placement.scale) + placement.origin;
        coord.depth = 1.0 - light.map.near * per_z;
        coord.texel_depth = light.map.near * per_z * placement.inverse_scale;
        facing = dot(normal, local) * per_z;
    }
    coord.sees_others = true;
#ifdef OWNER
    // A proxy casts on its model only where it rises further over the surface than it can stray from the model.
    float travel = proxy_margin / max(abs(facing), 1e-4);
    coord.own_slack = light.is_sun ? travel / (light.map.far - light.map.near)
                                   : light.map.near * (1.0 / max(local.z - travel, 1e-3 * light.map.near) - 1.0 / local.z);
#endif
    // A surface that is turned away cannot get acne, so it needs no slope.
    coord.slope = facing > 0.0 ? vec2(0.0) : normal.xy * (coord.texel_depth / max(-facing, 1.0 / STEEPEST));
    // A filtered tap compares texels up to one away on each axis, which the plane may be nearer at.
    coord.depth -= light.map.bias.x * coord.texel_depth + (light.map.bias.y - slope_lift) * (abs(coord.slope.x) + abs(coord.slope.y)) + DEPTH_STEP;
    return coord;
}

ShadowCoord shadow_coord(Light light, int cascade, vec3 position, vec3 normal) {
    mat3 axes = mat3(light.map.x_axis, light.map.y_axis, light.direction);
    int view = cascade;
    position += light.is_sun ? eye : -light.vector;  // A sun's views are placed from the frame's origin.
    if (!light.is_sun) {
        vec3 size = abs(position);
        int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        vec3 ahead = vec3(axis == 0, axis == 1, axis == 2);
        float side = dot(position, ahead) < 0.0 ? -1.0 : 1.0;
        bool is_cube = light.map.x_axis == vec3(0.0);
#ifndef SPOTS
        is_cube = true;
#endif
        if (is_cube) axes = mat3(ahead.zxy, ahead.yzx * side, ahead * side);
        view = is_cube ? 2 * axis + int(side < 0.0) : 0;
    }
    vec3 local = position * axes;
    if (!light.is_sun) local.z = max(local.z, light.map.near);
    return coord_in_view(light, view, local, normal * axes);
}

// From 0 to 1 along the light's range, as variance and tint maps store it.
float linear_depth(Light light, float distance) {
    return distance / (light.is_sun ? light.map.far - light.map.near : light.map.far);
}

// How far towards the light the surface is, `offset` texels away. Where it falls away it is taken as level, since a
// wall may rise there.
float depth_at(ShadowCoord coord, vec2 offset) {
    return coord.depth + min(dot(coord.slope, offset), 0.0);
}

vec2 within_tile(ShadowCoord coord, vec2 texel) {
    return clamp(texel, coord.rect.xy + 1.0, coord.rect.zw - 1.0);
}
