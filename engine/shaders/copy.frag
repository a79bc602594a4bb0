uniform sampler2D source;

out vec4 copied;

void main() {
    copied = vec4(texelFetch(source, ivec2(gl_FragCoord.xy), 0).r);
}
