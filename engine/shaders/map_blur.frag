// One direction of a box blur, kept within a tile of the variance map.
uniform sampler2D source;
uniform vec2 along;
uniform vec4 rect;
uniform int width;

out vec4 moments;

void main() {
    moments = vec4(0.0);
    for (int i = 0; i < width; ++i) {
        vec2 texel = clamp(gl_FragCoord.xy + along * float(i - width / 2), rect.xy, rect.zw - 0.5);
        moments += texelFetch(source, ivec2(texel), 0) / float(width);
    }
}
