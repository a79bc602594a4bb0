// Averages a pixel's samples of sRGB as light: reading them decodes them, and the target encodes the result.
uniform sampler2DMS samples;

out vec4 resolved;

void main() {
    resolved = vec4(0.0);
    for (int i = 0; i < SAMPLES; ++i) resolved += texelFetch(samples, ivec2(gl_FragCoord.xy), i) / float(SAMPLES);
}
