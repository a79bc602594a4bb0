// What caster.vert hands on.
#if defined(CUTOUT) || defined(BLEND) || defined(TINT) || defined(PAINTS)
#define SEE_THROUGH
struct CasterMaterial {
    vec4 color;
    float alpha_cutoff;
    float transmission;
};
VARYING vec4 uvs;
flat VARYING float phase;
#if defined(COVERAGE_MAP) && !defined(TINT) && !defined(PAINTS)  // That says all.
const CasterMaterial MATERIAL = CasterMaterial(vec4(1.0), 0.5, 0.0);
const vec4 tint = vec4(1.0);
#else
#define HANDS_ON_MATERIAL
flat VARYING CasterMaterial MATERIAL;
VARYING vec4 tint;
#endif
#endif
#ifdef COLOR_MAP
VARYING vec2 color_uv;
#endif
#ifdef PAINTS
VARYING vec3 world_position;
VARYING vec3 world_normal;
#endif
#ifdef TINT
VARYING float linear_depth;
VARYING float pane_depth;  // Surfaces nearer together than this are one pane.
VARYING vec2 z_and_w;
#endif
#ifdef OWNER
flat VARYING float owner;
#else
const float owner = 0.0;
#endif
