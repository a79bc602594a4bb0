in float depth;
flat in uvec3 words;

out uvec4 recorded;

void main() {
    recorded = uvec4(floatBitsToUint(depth), words);
}
