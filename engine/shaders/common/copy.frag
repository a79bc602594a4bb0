uniform sampler2DRect source;

out vec4 copied;

void main() {
    copied = vec4(texture(source, gl_FragCoord.xy).r);
}
