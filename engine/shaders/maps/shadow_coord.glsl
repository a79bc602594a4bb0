// Where a surface lies in a light's shadow map, with all the bias that it needs.
#include "common/frame.glsl"
#include "lighting/light.glsl"

const int HARD = 0, PCF = 1, VSM = 2, PCSS = 3;

const float STEEPEST = 64.0;       // Steeper surfaces get next to no light.
const float DEPTH_STEP = 1.5e-7;   // Two and a half steps of a float just under 1.

struct Footing {
    vec2 texel;         // In the atlas.
    float depth;
    vec2 slope;         // Of the surface's plane: depth per texel.
    float texel_depth;  // The depth that a texel's width spans, along the light.
    float texel_size;   // In the world.
    float distance;     // Along the view's z: from the lamp, or from a sun's near plane.
    vec4 rect;          // The tile. It is empty if nothing casts there.
};

// Where a point lies in one view, given in the view's own axes. The matching matrices are in `map_views.py`.
Footing footing_in(Light light, int view, vec3 local, vec3 normal) {
    vec4 placement = fetch(light_table, light.first_view + 2 * view);  // Texels per unit, its inverse, and the origin.
    Footing f;
    f.rect = fetch(light_table, light.first_view + 2 * view + 1);
    f.texel_size = placement.y * (light.is_sun ? 1.0 : local.z);
    local += normal * (light.bias.z * f.texel_size);

    float facing;
    if (light.is_sun) {
        float per_unit = 1.0 / (light.far - light.near);
        f.distance = local.z - light.near;
        f.texel = local.xy * placement.x + placement.zw;
        f.depth = f.distance * per_unit;
        f.texel_depth = f.texel_size * per_unit;
        facing = normal.z;
    } else {
        float per_z = 1.0 / local.z;
        f.distance = local.z;
        f.texel = local.xy * (per_z * placement.x) + placement.zw;
        f.depth = 1.0 - light.near * per_z;
        f.texel_depth = light.near * per_z * placement.y;
        facing = dot(normal, local) * per_z;
    }
    // A surface that is turned away cannot get acne, so it needs no slope.
    f.slope = facing > 0.0 ? vec2(0.0) : normal.xy * (f.texel_depth / max(-facing, 1.0 / STEEPEST));
    // A filtered tap compares texels up to one away on each axis, which the plane may be nearer at.
    f.depth -= light.bias.x * f.texel_depth + light.bias.y * (abs(f.slope.x) + abs(f.slope.y)) + DEPTH_STEP;
    return f;
}

vec3 on_face(vec3 v, int axis, float side) {
    vec3 turned = axis == 0 ? v.yzx : axis == 1 ? v.zxy : v;
    return turned * vec3(1.0, side, side);
}

Footing footing(Light light, int cascade, vec3 position, vec3 normal) {
    mat3 axes = mat3(light.map_x, light.map_y, light.direction);
    if (light.is_sun) return footing_in(light, cascade, position * axes, normal * axes);

    vec3 offset = position - light.vector;
    vec3 size = abs(offset);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    float side = on_face(offset, axis, 1.0).z < 0.0 ? -1.0 : 1.0;
    int view = 2 * axis + int(side < 0.0);
    vec3 local = on_face(offset, axis, side);
    vec3 local_normal = on_face(normal, axis, side);
#ifdef SPOTS
    if (light.map_x != vec3(0.0)) {
        view = 0;
        local = offset * axes;
        local.z = max(local.z, light.near);
        local_normal = normal * axes;
    }
#endif
    return footing_in(light, view, local, local_normal);
}

// From 0 to 1 along the light's reach, as variance and tint maps store it.
float linear_depth(Light light, float distance) {
    return distance / (light.is_sun ? light.far - light.near : light.far);
}

// How far towards the light the surface is, `offset` texels away. Where it falls away it is taken as level, since a
// wall may rise there.
float depth_at(Footing f, vec2 offset) {
    return f.depth + min(dot(f.slope, offset), 0.0);
}

vec2 within_tile(Footing f, vec2 texel) {
    return clamp(texel, f.rect.xy + 1.0, f.rect.zw - 1.0);
}
