#include "common/frame.glsl"

// Square to the very triangle being drawn, on the side that is seen, and of no particular length. The derivatives
// alone do not give the side: they change sign where a neighbouring pixel lies past the plane's horizon.
vec3 facet_direction(vec3 position) {
    vec3 across = cross(dFdx(position), dFdy(position));
    float size = abs(across.x) + abs(across.y) + abs(across.z) + 1e-36;
    return across / (dot(across, position) * perspective > 0.0 ? -size : size) + 1e-12;
}
