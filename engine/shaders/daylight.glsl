// The sky and the first sun, which every pixel reads. Shaders that follow `screen_rays.vert` are handed them as flat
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

#define sky_zenith sky_texels[0].rgb
#define sky_horizon sky_texels[1].rgb
#define sky_ground sky_texels[2].rgb
#define sky_ambient sky_texels[0].a
#define exposure sky_texels[1].a
#define fog_density sky_texels[2].a
