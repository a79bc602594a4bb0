// The words of the G-buffer.
const float PER_BYTE = 1.0 / 255.0, PER_12_BITS = 1.0 / 2047.0;  // Not every compiler spares the division.

// A direction in 24 bits, folded onto a square through an octahedron, and a share in the 8 bits above them.
uint packed_normal(vec3 normal, float share) {
    vec3 n = normal / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    vec2 square = n.z >= 0.0 ? n.xy : mix(abs(n.yx) - 1.0, 1.0 - abs(n.yx), greaterThanEqual(n.xy, vec2(0.0)));
    ivec3 bits = ivec3(square * 2047.0 + 2047.5, share * 255.0 + 0.5);
    return uint(bits.x | bits.y << 12 | bits.z << 24);
}

vec4 unpacked_normal(uint word) {
    vec2 square = vec2(ivec2(word, word >> 12) & 4095) * PER_12_BITS - 1.0;
    float z = 1.0 - abs(square.x) - abs(square.y), fold = min(z, 0.0);
    square += mix(vec2(-fold), vec2(fold), greaterThanEqual(square, vec2(0.0)));
    return vec4(normalize(vec3(square, z)), float(int(word >> 24)) * PER_BYTE);
}

// The square root spends the bits where the eye sees them.
uint packed_color(vec3 color, float share) {
    ivec4 bits = ivec4(clamp(vec4(sqrt(color), share), 0.0, 1.0) * 255.0 + 0.5);
    return uint(bits.r | bits.g << 8 | bits.b << 16 | bits.a << 24);
}

vec4 unpacked_color(uint word) {
    vec4 bytes = vec4(ivec4(word, word >> 8, word >> 16, word >> 24) & 255) * PER_BYTE;
    return vec4(bytes.rgb * bytes.rgb, bytes.a);
}
