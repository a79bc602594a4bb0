// The sky and the first sun, which every pixel reads. Shaders that follow `common/screen_rays.vert` are handed them as flat
// inputs, which cost a software renderer a fraction of what uniforms do.
const int LIGHT_TEXELS = 10;

#ifdef AFTER_SCREEN_RAYS
flat in vec4 sun_texels[LIGHT_TEXELS];
flat in vec4 sky_texels[3];
#else
layout(std140) uniform Daylight {
    vec4 block_sky_texels[3];
    vec4 block_sun_texels[LIGHT_TEXELS];
};
#define sun_texels block_sun_texels
#define sky_texels block_sky_texels
#endif

vec3 sky_zenith() { return sky_texels[0].rgb; }
vec3 sky_horizon() { return sky_texels[1].rgb; }
vec3 sky_ground() { return sky_texels[2].rgb; }
float sky_ambient() { return sky_texels[0].a; }
float exposure() { return sky_texels[1].a; }
float fog_density() { return sky_texels[2].a; }
