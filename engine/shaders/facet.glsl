#include "frame.glsl"

// The normal of the very triangle being drawn, on the side that is seen. The derivatives alone do not give the side:
// they change sign where a neighbouring pixel lies past the plane's horizon.
vec3 facet_normal(vec3 position) {
    vec3 across = cross(dFdx(position), dFdy(position));
    float size = max(max(abs(across.x), abs(across.y)), max(abs(across.z), 1e-36));
    return normalize(across / (dot(across, perspective > 0.0 ? position : forward) > 0.0 ? -size : size) + 1e-12);
}
