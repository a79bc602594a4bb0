// A rectangle of the interface, in pixels from the top left.
#include <Quad>
#include <QuadKinds>

uniform vec2 window;

out vec2 share;  // From 0 to 1, across and down.
flat out vec2 size;
flat out vec4 source;
flat out vec4 color;
flat out int kind;
#ifdef OCCLUSION
flat out float depth;
#endif

void main() {
    Quad quad = this_instance();
    int alpha = int(quad.color.a) % KIND_STEP;
    kind = int(quad.color.a) - alpha;
    vec2 least = quad.pin.xy + quad.origin + quad.zoom * (quad.pen + quad.area.xy);
    vec2 most = least + quad.zoom * quad.area.zw;
    if (kind == BOX) {  // On whole pixels, its straight edges are sharp.
        least = ceil(least - 0.5);
        most = ceil(most - 0.5);
    }
    size = most - least;
    // Cut to the window, so that a huge quad loses no precision.
    vec2 corner = vec2((0x16 >> gl_VertexID) & 1, (0x34 >> gl_VertexID) & 1);
    vec2 pixel = clamp(mix(least, most, bvec2(corner)), vec2(0.0), window);
    gl_Position = vec4((pixel / window * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    share = (pixel - least) / max(size, 1e-6);
    source = quad.source;
    color = vec4(quad.color.rgb / 255.0, 1.0) * (float(alpha) / 255.0);
#ifdef OCCLUSION
    depth = quad.pin.z;
#endif
}
