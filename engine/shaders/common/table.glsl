// Reading data from rectangle textures.
#include <Table>

#ifdef SOFTWARE_DRIVER  // It samples a texel's middle in less than half the time of a texelFetch.
#define TEXEL(image, at) texture(image, vec2(at) + 0.5)
#else  // A fetch from beyond the edge is undefined.
#define TEXEL(image, at) texelFetch(image, clamp(ivec2(at), ivec2(0), textureSize(image) - 1))
#endif

// A long array of vec4s, wrapped into the rows of a texture.
ivec2 place_in_table(int index) {
    return ivec2(index & (TABLE_WIDTH - 1), uint(index) / uint(TABLE_WIDTH));
}

vec4 fetch(sampler2DRect table, int index) {
    return TEXEL(table, place_in_table(index));
}
