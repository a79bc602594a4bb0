in float depth;
flat in vec3 words;

out vec4 recorded;

void main() {
    recorded = vec4(depth, words);
}
