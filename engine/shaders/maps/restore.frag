// Puts back the still casters' texels where a moving caster was drawn.
uniform sampler2DRect still_depths;
uniform sampler2DRect still_owners;

out float stored_owner;

void main() {
    gl_FragDepth = texture(still_depths, gl_FragCoord.xy).r;
#ifdef OWNERS
    stored_owner = texture(still_owners, gl_FragCoord.xy).r;
#else
    stored_owner = 0.0;
#endif
}
