// What model.vert hands on. Each is left out of the variants that can do without, as every one costs per triangle.
#include <MaterialFactors>

#ifndef DEPTH_ONLY
VARYING vec3 position;  // From the eye.
VARYING float view_depth;
#endif
#ifdef NORMALS
VARYING vec3 smooth_normal;
#endif
#ifdef LEANS
VARYING vec2 facet_lean;  // The sine of how far the facets nearby lean from that normal: in all, and up or down.
#else
const vec2 facet_lean = vec2(0.0);
#endif
#ifdef TEXTURED
VARYING vec4 uvs;
#else
const vec4 uvs = vec4(0.0);
#endif
#ifdef COLOR_MAP
VARYING vec2 color_uv;
#endif
#ifdef COLORS
VARYING vec4 tint;
#else
const vec4 tint = vec4(1.0);
#endif
#ifdef OWN_MATERIAL
flat VARYING MaterialFactors own_material;
#define MATERIAL own_material
#else
uniform vec4 material_texels[MATERIALFACTORS_TEXELS];
#define MATERIAL unpack_MaterialFactors(material_texels)
#endif
#ifdef BY_SIDES
flat VARYING float only_side;
#endif
#ifdef CUTOUT
flat VARYING float phase;
#else
const float phase = 0.0;
#endif
#ifdef OWNER
flat VARYING float owner;
flat VARYING float proxy_margin;
#else
const float owner = 0.0;
#endif
