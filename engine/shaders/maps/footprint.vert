// A rectangle around all that a caster drew in its tile, with a texel to spare.
layout(location = 5) in mat4 tile_from_mesh;  // As in map.vert.
layout(location = 9) in vec4 tile;
layout(location = 10) in mat2x4 box;          // Its centre, its half sizes and its radius.

uniform vec2 atlas_texel;

void main() {
    vec3 center = box[0].xyz, half_size = vec3(box[0].w, box[1].xy);
    vec4 middle = vec4(center, 1.0) * tile_from_mesh;
    vec4 reach = half_size * mat4x3(abs(tile_from_mesh[0].xyz), abs(tile_from_mesh[1].xyz), vec3(0.0), abs(tile_from_mesh[3].xyz));
    reach.xy = min(reach.xy, box[1].z * vec2(length(tile_from_mesh[0].xyz), length(tile_from_mesh[1].xyz)));
    vec2 side = vec2((0x16 >> gl_VertexID) & 1, (0x34 >> gl_VertexID) & 1) * 2.0 - 1.0;
    // Outwards from the tile's middle, the furthest point is the nearest the lamp; inwards, it is the furthest from it.
    vec2 edge = side * middle.xy + reach.xy;
    edge = middle.w > reach.w ? max(edge / (middle.w - reach.w), edge / (middle.w + reach.w)) : vec2(1.0);
    vec2 corner = side * clamp(edge + 2.0 * atlas_texel / tile.xy, -1.0, 1.0);
    gl_Position = vec4(corner * tile.xy + tile.zw, 0.0, 1.0);
}
