// Daylight and haze, in linear colour. An "offset" is a position relative to the eye, in metres.

uniform vec3 u_eye;
uniform vec3 u_sun;
uniform vec3 u_direct;
uniform vec3 u_ambient;
uniform vec3 u_zenith;
uniform vec3 u_horizon;
uniform vec2 u_haze;          // Extinction per metre, and the range at which it starts.
uniform float u_water_level;  // Far below everything when there is none.
uniform vec2 u_terrain_size;

// `facing` is the cosine to the sun and `upward` the normal's y. `sun` and `sky` are the shares seen of each.
vec3 light(float facing, float upward, float sun, float sky) {
    vec3 bounce = 0.3 * u_ambient + u_direct * vec3(0.13, 0.15, 0.08) * (u_sun.y + 0.2);
    return u_direct * (max(facing, 0.0) * sun) + mix(bounce, u_ambient, 0.5 + 0.5 * upward) * sky;
}

// Light passes through leaves, so the sun wraps a little past a prop's edge and into other props' shadows.
vec3 prop_light(float facing, float upward, float sun, float open) {
    return light(0.8 * facing + 0.2, upward, sun * (0.16 + 0.84 * open), 1.1);
}

vec3 horizon_colour(vec3 ray) {
    float glow = max(dot(ray, u_sun), 0.0);
    glow *= glow;
    return u_horizon + 0.22 * glow * glow * u_direct;
}

vec3 sky_colour(vec3 ray) {
    float low = 1.0 - max(ray.y, 0.0);
    low *= low;
    return mix(u_zenith, horizon_colour(ray), low * (0.25 + 0.75 * low * low));
}

// The colour of the air along a ray, and how much of it covers what lies `range` metres away.
vec4 haze(vec3 ray, float range) {
    float depth = max(range - u_haze.y, 0.0) * u_haze.x;
    float cover = 1.0 - 1.0 / (1.0 + depth * (0.55 + 1.5 * depth));
    return vec4(horizon_colour(ray) * mix(vec3(0.62, 0.75, 0.95), vec3(1.0), cover), cover);
}

vec3 deep_water() {
    return vec3(0.006, 0.085, 0.14) * (u_ambient + u_direct * u_sun.y);
}

// A soft shoulder for the highlights, then sRGB to within 1%.
vec3 display(vec3 colour) {
    colour = max(colour, 0.0);
    vec3 root = sqrt(colour * inversesqrt(1.0 + 0.75 * colour * colour));
    return root * (1.138 - 0.138 * root);
}

// Where a point falls in a map of `size` pixels whose outer pixels lie on the terrain's edges.
vec2 map_place(vec2 xz, vec2 size) {
    return (xz / u_terrain_size * (size - 1.0)) / size + 0.5;
}
