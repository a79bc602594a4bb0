// A rectangle around all that a caster drew in its tile, with a texel to spare.
#include <Footprint>

uniform vec2 atlas_texel;

void main() {
    Footprint box = this_instance();
    mat4 tile_from_mesh = box.tile_from_mesh;
    vec4 tile = box.tile, middle = vec4(box.center, 1.0) * tile_from_mesh;
    vec4 extent = box.half_size * mat4x3(abs(tile_from_mesh[0].xyz), abs(tile_from_mesh[1].xyz), vec3(0.0), abs(tile_from_mesh[3].xyz));
    extent.xy = min(extent.xy, box.radius * vec2(length(tile_from_mesh[0].xyz), length(tile_from_mesh[1].xyz)));
    vec2 side = vec2((0x16 >> gl_VertexID) & 1, (0x34 >> gl_VertexID) & 1) * 2.0 - 1.0;
    // Outwards from the tile's middle, the furthest point is the nearest the lamp; inwards, it is the furthest from it.
    vec2 edge = side * middle.xy + extent.xy;
    edge = middle.w > extent.w ? max(edge / (middle.w - extent.w), edge / (middle.w + extent.w)) : vec2(1.0);
    vec2 corner = side * clamp(edge + 2.0 * atlas_texel / tile.xy, -1.0, 1.0);
    gl_Position = vec4(corner * tile.xy + tile.zw, 0.0, 1.0);
}
