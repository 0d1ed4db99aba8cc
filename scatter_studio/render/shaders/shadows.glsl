// Props' shadows. SHADOWS is 0 for none, 1 for the wide map, and 2 for the near map too.

#if SHADOWS > 0
uniform sampler2DShadow u_wide_map;

float inside(vec3 place) {
    vec2 away = abs(place.xy - 0.5);
    return clamp(8.0 - 16.0 * max(away.x, away.y), 0.0, 1.0);
}

float wide_light(vec3 place) {
    return mix(1.0, shadow2D(u_wide_map, place).r, inside(place));
}
#endif

#if SHADOWS > 1
uniform sampler2DShadow u_near_map;
uniform float u_near_texel;

float near_light(vec3 place) {
    vec3 a = vec3(1.1, 0.4, 0.0) * u_near_texel, b = vec3(-0.4, 1.1, 0.0) * u_near_texel;
    return 0.25 * (shadow2D(u_near_map, place + a).r + shadow2D(u_near_map, place - a).r
                 + shadow2D(u_near_map, place + b).r + shadow2D(u_near_map, place - b).r);
}
#endif

varying vec3 v_wide;
varying vec3 v_near;

float unshadowed() {
#if SHADOWS > 1
    return mix(wide_light(v_wide), near_light(v_near), inside(v_near) * step(abs(v_near.z - 0.5), 0.5));
#elif SHADOWS > 0
    return wide_light(v_wide);
#else
    return 1.0;
#endif
}
