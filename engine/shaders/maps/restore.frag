// Puts back the static casters' texels where a dynamic caster was drawn.
uniform sampler2DRect static_depths;
uniform sampler2DRect static_owners;

out float stored_owner;

void main() {
    gl_FragDepth = texture(static_depths, gl_FragCoord.xy).r;
#ifdef OWNERS
    stored_owner = texture(static_owners, gl_FragCoord.xy).r;
#else
    stored_owner = 0.0;
#endif
}
