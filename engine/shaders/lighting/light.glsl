// The lights in view, as `render/light_table.py` lays them out.
#include <Light>

uniform sampler2DRect light_table;

Light light_at(int first) {
    Light light = fetch_Light(light_table, first);
#ifndef MORE_SUNS
    light.is_sun = false;  // So that the compiler drops a sun's branches.
#endif
    return light;
}
