// The words of the G-buffer: 31 bits each, carried in floats, as OpenGL 3.3 does not promise multisampled integers.
const int WORD_BASE = 0x10000000;  // Keeps every word clear of zeros, denormals and NaNs.
const float MOST_LEAN = 0.3;       // Past this, a few saw teeth are better than the light that hiding them would take.

float word_of(int bits) {
    return intBitsToFloat((bits >> 1) + WORD_BASE | bits << 31);
}

int bits_of(float word) {
    int stored = floatBitsToInt(word);
    return (stored - WORD_BASE & 0x3fffffff) << 1 | int(stored < 0);
}

// A share from 0 to 1, as `width` bits from the `first` on.
int field(float share, int first, int width) {
    return int(clamp(share, 0.0, 1.0) * float((1 << width) - 1) + 0.5) << first;
}

float share_in(int bits, int first, int width) {
    return float(bits >> first & (1 << width) - 1) * (1.0 / float((1 << width) - 1));
}

// A direction, folded onto a square through an octahedron. The last value of each field is unused, so that 0 is exact.
int direction_fields(vec3 direction, int width) {
    vec3 n = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    vec2 square = n.z >= 0.0 ? n.xy : mix(abs(n.yx) - 1.0, 1.0 - abs(n.yx), greaterThanEqual(n.xy, vec2(0.0)));
    ivec2 steps = ivec2((square + 1.0) * float((1 << width - 1) - 1) + 0.5);
    return steps.x | steps.y << width;
}

vec3 direction_in(int bits, int width) {
    vec2 square = vec2(ivec2(bits, bits >> width) & (1 << width) - 1) * (1.0 / float((1 << width - 1) - 1)) - 1.0;
    float z = 1.0 - abs(square.x) - abs(square.y), fold = min(z, 0.0);
    return normalize(vec3(square + mix(vec2(-fold), vec2(fold), greaterThanEqual(square, vec2(0.0))), z));
}

struct PackedSurface {
    vec3 facet;  // It sets shadows' biases, so it gets more bits than the normal for shading.
    vec2 lean;
    vec3 normal;
    vec3 color;  // Stored as its square root, which spends the bits where the eye sees them.
    float metallic;
    float roughness;
};

vec3 words_of(PackedSurface s) {
    vec3 root = sqrt(max(s.color, 0.0));  // Under anti-aliasing, vertex colours are extrapolated past an edge.
    // The second word is also mixed into the third, so that a sample's key tells apart the two sides of a crease or a seam.
    int second = direction_fields(s.normal, 11) | field(s.lean.y / MOST_LEAN, 22, 5) | field(s.metallic, 27, 4);
    return vec3(word_of(direction_fields(s.facet, 12) | field(s.lean.x / MOST_LEAN, 24, 7)),
                word_of(second),
                word_of((field(root.r, 0, 8) | field(root.g, 8, 8) | field(root.b, 16, 8) | field(s.roughness, 24, 7)) ^ second));
}

PackedSurface surface_in(vec3 words) {
    int first = bits_of(words.x), second = bits_of(words.y), third = bits_of(words.z) ^ second;
    vec3 root = vec3(share_in(third, 0, 8), share_in(third, 8, 8), share_in(third, 16, 8));
    return PackedSurface(direction_in(first, 12), vec2(share_in(first, 24, 7), share_in(second, 22, 5)) * MOST_LEAN,
                         direction_in(second, 11), root * root, share_in(second, 27, 4), share_in(third, 24, 7));
}
