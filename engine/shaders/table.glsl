// A long array of vec4s, wrapped into the rows of a texture.
vec4 fetch(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & (TABLE_WIDTH - 1), uint(index) / uint(TABLE_WIDTH)), 0);
}
