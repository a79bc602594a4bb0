// What a sky that follows the sun adds to its three colours. `render/sky_inputs.py` sets it by the sun's elevation.
uniform vec3 sky_to_sun;
uniform vec3 sun_glow;
uniform vec4 sun_disc;  // Its radiance, and its radius.
uniform float starlight;
uniform float fog_glow;  // 1 if fog takes its colour from the sky.

// A band along the horizon on the sun's side, and a halo round the sun.
vec3 glow_towards(vec3 way) {
    float cosine = dot(way, sky_to_sun), side = 0.5 + 0.5 * cosine, up = max(way.y, 0.0);
    return sun_glow * (side * side * side / (1.0 + 40.0 * up * up) * 0.7 + 0.9 / (1.0 + 60.0 * (1.0 - cosine)));
}

// Roughly its mean over the sky that a surface faces.
vec3 glow_on(vec3 normal) {
    float side = 0.5 + 0.5 * dot(normal, sky_to_sun);
    return sun_glow * (0.02 + 0.28 * side * side);
}

// Mirrors leave these out, as the sun's own highlight is its disc.
vec3 sun_and_stars(vec3 way) {
    float pixel = max(unit_pixel * perspective, 1e-3);
    float disc = clamp(0.5 + (sun_disc.w - distance(way, sky_to_sun)) / pixel, 0.0, 1.0);
    const float CELLS = 60.0;  // Each may hold one star.
    vec3 cell = floor(way * CELLS), chance = fract(cell * vec3(0.1031, 0.1030, 0.0973));
    chance += dot(chance, chance.yxz + 33.33);
    chance = fract((chance.xxy + chance.yxx) * chance.zyx);
    float star = max(1.0 - distance(way, normalize(cell + 0.3 + 0.4 * chance)) / clamp(1.2 * pixel, 0.0012, 0.004), 0.0);
    star *= 0.7 * pow(fract(17.0 * (chance.x + chance.z)), 70.0) * starlight * smoothstep(0.0, 0.3, way.y);
    return sun_disc.rgb * (disc * disc * disc * smoothstep(-0.01, 0.0, way.y)) + star;
}
