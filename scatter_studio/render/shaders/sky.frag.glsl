// The sky, and below the horizon the open sea (SEA) or a plain backdrop.
#include "light.glsl"
#include "water.glsl"

varying vec3 v_ray;

void main() {
    vec3 ray = normalize(v_ray);
    vec3 colour = sky_colour(ray);
    float miss = 1.0 - dot(ray, u_sun);
    colour += u_direct * (6.0 * clamp((1.6e-4 - miss) * 2e4, 0.0, 1.0) + 0.5 / (1.0 + 900.0 * miss));

    vec2 overhead = ray.xz / (abs(ray.y) + 0.12) * vec2(0.11, 0.2) + 0.3;
    vec4 noise = texture2D(u_noise, SEA == 1 && ray.y < 0.0 ? wave_place(ray) : overhead) - 0.502;
    float cloud = smoothstep(0.02, 0.5, noise.w + 0.16 * noise.x) * clamp(ray.y * 7.0, 0.0, 1.0);
    colour = mix(colour, 0.55 * u_horizon + 0.5 * u_ambient + 0.5 * u_direct, 0.8 * cloud);

#if SEA
    vec4 air = haze(ray, water_range(ray));
    vec3 below = mix(water(ray, noise, vec3(0.0), 1e4, 1.0, 0.0), air.rgb, air.a);
#else
    vec3 backdrop = 0.16 * u_horizon + 0.16 * u_ambient;
    vec3 below = mix(backdrop, horizon_colour(ray), 1.0 / (1.0 + 26.0 * ray.y * ray.y));
#endif
    gl_FragColor = vec4(display(ray.y < 0.0 ? below : colour), 1.0);
}
