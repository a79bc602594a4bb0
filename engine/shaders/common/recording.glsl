// Writes the four words of the G-buffer, as `common/gbuffer.glsl` reads them.
#ifdef IN_HALVES
layout(location = 0) out vec2 recorded_key;
layout(location = 1) out vec2 recorded_normals;

void record(vec4 words) {
    recorded_key = words.xw;
    recorded_normals = words.yz;
}
#else
out vec4 recorded;

void record(vec4 words) {
    recorded = words;
}
#endif
