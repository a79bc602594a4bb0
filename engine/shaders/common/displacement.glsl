// Moves a vertex as its material's `displace` says, and turns its normal with it.
#include "common/surface.glsl"
#include "user"

// For a vertex that is a small step away in the world, and another in its mesh.
vec3 offset_at(Vertex vertex, vec3 step, vec3 mesh_step, float longest) {
    vertex.position += step;
    vertex.mesh_position += mesh_step;
    vec3 offset = displace(vertex);
    return offset * min(1.0, longest / max(length(offset), 1e-30));
}

// The position and the normal are in the posed mesh's space. No vertex moves further than `longest`.
void apply_displacement(Deformer deformer, float longest, vec3 at_rest, vec2 uv, vec4 color, inout vec3 position, inout vec3 normal) {
    mat3 linear = mat3(deformer.world_from_mesh), cofactors = cofactors_of(linear);
    float volume = dot(linear[0], cofactors[0]);
    if (volume == 0.0) return;
    mat3 to_mesh = cofactors / volume;
    vec3 world = vec4(position, 1.0) * deformer.world_from_mesh;
    bool has_normal = normal != vec3(0.0);
    vec3 facing = has_normal ? normalize(normalize(normal) * to_mesh) : vec3(0.0, 1.0, 0.0);
    Vertex vertex = Vertex(world, facing, at_rest, uv, color, time);
    vec3 offset = offset_at(vertex, vec3(0.0), vec3(0.0), longest);
    position += to_mesh * offset;

    // Two steps along the surface, long enough for float32 far from the origin, show how it has turned.
    vec3 x = normalize(cross(facing, abs(facing.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0))), y = cross(facing, x);
    float step = max(min(1e-3 * deformer.radius, 0.01), 1e-5 * length(world));
    x += (offset_at(vertex, x * step, to_mesh * x * step, longest) - offset) / step;
    y += (offset_at(vertex, y * step, to_mesh * y * step, longest) - offset) / step;
    if (has_normal) normal = linear * cross(x, y);
}
