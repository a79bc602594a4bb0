// Rows that take both sets of coordinates to a texture's own, with the offsets last.
#define PLACEMENT(name) uniform vec4 name##_u; uniform vec4 name##_v; uniform vec2 name##_offset
#define PLACE(name, uvs) (vec2(dot(name##_u, uvs), dot(name##_v, uvs)) + name##_offset)
