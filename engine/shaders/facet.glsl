// The normal of the very triangle being drawn, on the side that is seen.
vec3 facet_normal(vec3 position) {
    vec3 across = cross(dFdx(position), dFdy(position));
    return normalize(across / max(max(abs(across.x), abs(across.y)), max(abs(across.z), 1e-36)) + 1e-12);
}
