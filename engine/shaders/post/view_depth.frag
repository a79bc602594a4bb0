// The depth buffer as units along the view.
#ifdef SAMPLES
uniform sampler2DMS samples;
#define STORED texelFetch(samples, ivec2(gl_FragCoord.xy), 0).r
#else
uniform sampler2DRect source;
#define STORED texture(source, gl_FragCoord.xy).r
#endif
uniform vec4 depth_terms;  // The projection's last two rows and columns.

out float depth;

void main() {
    float z = 2.0 * STORED - 1.0;
#ifdef OVERLAY
    if (z == 1.0) discard;
#endif
    depth = z == 1.0 ? 1e30 : (z * depth_terms.w - depth_terms.y) / (z * depth_terms.z - depth_terms.x);
}
