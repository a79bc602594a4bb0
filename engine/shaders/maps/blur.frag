// One direction of a box blur, kept within a tile of the variance map.
uniform sampler2DRect source;
uniform vec2 along;
uniform vec4 rect;
uniform int width;

out vec4 moments;

void main() {
    moments = vec4(0.0);
    for (int i = 0; i < width; ++i) {
        vec2 texel = clamp(gl_FragCoord.xy + along * float(i - width / 2), rect.xy + 0.5, rect.zw - 0.5);
        moments += texture(source, texel) / float(width);
    }
}
