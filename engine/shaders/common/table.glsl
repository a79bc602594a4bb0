// Reading data from rectangle textures.

// Sampling a texel's middle costs a software renderer less than half of what texelFetch does.
#define TEXEL(image, at) texture(image, vec2(at) + 0.5)

// A long array of vec4s, wrapped into the rows of a texture.
vec4 fetch(sampler2DRect table, int index) {
    return TEXEL(table, ivec2(index & (TABLE_WIDTH - 1), uint(index) / uint(TABLE_WIDTH)));
}
