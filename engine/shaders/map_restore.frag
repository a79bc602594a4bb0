// Puts back the still casters' texels where a moving caster was drawn.
uniform sampler2D still_depths;
uniform sampler2D still_owners;

out float stored_owner;

void main() {
    gl_FragDepth = texelFetch(still_depths, ivec2(gl_FragCoord.xy), 0).r;
#ifdef OWNERS
    stored_owner = texelFetch(still_owners, ivec2(gl_FragCoord.xy), 0).r;
#else
    stored_owner = 0.0;
#endif
}
