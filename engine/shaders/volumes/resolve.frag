// Sets a light's bit of the mask: wherever the stencil test lets it through, or else where a float count says.
uniform vec4 bit;
uniform bool parity;
uniform int only_sample;
#ifdef SAMPLES
uniform sampler2DMS sample_counts;
#define COUNT texelFetch(sample_counts, ivec2(gl_FragCoord.xy), only_sample).r
#else
uniform sampler2DRect source;
#define COUNT texture(source, gl_FragCoord.xy).r
#endif

out vec4 mask;

void main() {
    mask = bit;
#ifdef FLOAT_COUNT
    if ((parity ? mod(COUNT, 2.0) : COUNT) == 0.0) mask = vec4(0.0);
#endif
}
