// Water is no surface of its own, but a term in the colour of whatever lies under it. So the shore is
// exact to the pixel, and there is nothing for the depth buffer to confuse.

uniform sampler2D u_noise;
uniform float u_water_clarity;  // Metres.

// Where a downward ray meets the water, in metres along it.
float water_range(vec3 ray) {
    return (u_eye.y - u_water_level) / max(-ray.y, 1e-5);
}

// Where to look in the noise for the waves under a ray.
vec2 wave_place(vec3 ray) {
    return (u_eye.xz + ray.xz * water_range(ray)) / vec2(70.0, 45.0);
}

// The colour seen along a ray whose end, of colour `bed`, is `depth` metres under the surface.
// `surf` is how much of the foam along the shore shows.
vec3 water(vec3 ray, vec4 waves, vec3 bed, float depth, float sun, float surf) {
    vec3 normal = normalize(vec3(waves.y, 4.5, waves.z));
    vec3 mirrored = reflect(ray, normal);
    mirrored.y = abs(mirrored.y);
    float grazing = 1.0 - clamp(-dot(ray, normal), 0.0, 1.0);
    float fresnel = 0.03 + 0.62 * grazing * grazing * grazing * grazing;

    vec3 murk = depth / u_water_clarity * (1.0 + grazing) * vec3(1.7, 0.36, 0.3);
    vec3 colour = mix(deep_water(), bed * vec3(0.95, 1.4, 1.9), 1.0 / (1.0 + murk + murk * murk));
    colour = mix(colour, sky_colour(mirrored) * vec3(0.75, 0.87, 0.95), fresnel);
    float miss = 1.0 - dot(mirrored, u_sun);
    colour += u_direct * sun * 1.2 / (1.0 + 2e5 * miss * miss);
    float foam = clamp(1.0 - depth * 9.0 + waves.x * 2.5, 0.0, 1.0) * clamp(3.0 - depth * 10.0, 0.0, 1.0) * surf;
    return mix(colour, light(u_sun.y, 1.0, sun, 1.0) * 0.7, 0.45 * foam);
}
