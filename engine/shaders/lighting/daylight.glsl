// The sky and the first sun, which every pixel reads.
#include <Daylight>

// A software driver reads flat inputs several times faster than uniforms, so `screen_rays.vert` hands them on.
#if defined(SOFTWARE_DRIVER) && defined(AFTER_SCREEN_RAYS)
flat in vec4 flat_daylight[DAYLIGHT_TEXELS];
#define DAYLIGHT unpack_Daylight(flat_daylight)
#else
#define DAYLIGHT unpack_Daylight(daylight_texels)
#endif
