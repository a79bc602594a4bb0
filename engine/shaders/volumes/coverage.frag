// Turns a float count of shadows into the share of the light that is seen.
uniform sampler2DRect source;
uniform bool parity;

out vec4 visibility;

float count_at(ivec2 offset) {
    return texture(source, gl_FragCoord.xy + offset).r;
}

void main() {
    float count = count_at(ivec2(0));
#ifdef WEDGES
    // Exactly on a hard shadow's edge, the rasteriser and a wedge can disagree about which side a pixel is on. That
    // leaves it a whole shadow away from neighbours that agree with each other.
    vec4 around = vec4(count_at(ivec2(1, 0)), count_at(ivec2(-1, 0)), count_at(ivec2(0, 1)), count_at(ivec2(0, -1)));
    vec2 means = 0.5 * (around.xz + around.yw), gaps = abs(around.xz - around.yw);
    vec2 excess = count - means;
    bvec2 stray = bvec2(gaps.x < 0.4 && abs(excess.x) > 0.75, gaps.y < 0.4 && abs(excess.y) > 0.75);
    if (any(stray) && abs(count - round(count)) > 0.01) count -= round(stray.x ? excess.x : excess.y);
#endif
    visibility = vec4(1.0 - clamp(parity ? mod(count, 2.0) : count, 0.0, 1.0));
}
