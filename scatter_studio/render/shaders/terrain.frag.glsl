// EDGES is set for tiles that touch water or the edge of the world; IMAGE when one lies over the ground.
#include "light.glsl"
#include "shadows.glsl"
#include "water.glsl"

uniform sampler2D u_relief;
uniform sampler2D u_biomes;
uniform sampler2D u_sunlit;
uniform sampler2D u_image;
uniform vec2 u_relief_size;
uniform vec2 u_biomes_size;
uniform vec2 u_sunlit_size;
uniform vec2 u_image_size;
uniform float u_mesh_range;  // Nearer than this, the mesh has finer normals than the relief map.
uniform float u_cell;        // Metres to a pixel of the biome map.
uniform float u_sea;         // 1 when the water goes on past the edge.

varying vec3 v_offset;
varying vec4 v_normal;

// Noise that repeats every `size` metres, laid on from the three axes so that cliffs are not smeared.
// Its mipmaps drop one octave each, so a lookup holds as many octaves as the pixel can show.
vec4 grain(vec3 point, vec3 shares, float size) {
    point *= vec3(1.0, 1.7, 1.0) / size;  // Rock lies in beds.
#if FINE
    return (texture2D(u_noise, point.zy) - 0.502) * shares.x + (texture2D(u_noise, point.xz) - 0.502) * shares.y
         + (texture2D(u_noise, point.xy) - 0.502) * shares.z;
#else
    return (texture2D(u_noise, point.xz) - 0.502) * shares.y;
#endif
}

void main() {
    vec3 point = u_eye + v_offset;
    float range = length(v_offset);
    vec3 ray = v_offset / range;

    vec4 relief = texture2D(u_relief, map_place(point.xz, u_relief_size));
    vec3 normal = mix(v_normal.xyz, relief.xyz * 2.0 - 1.0, clamp(2.0 * range / u_mesh_range - 1.0, 0.0, 1.0));
#if EDGES
    vec2 edge = abs(point.xz) / u_terrain_size * 2.0;
    bool wall = v_normal.w > 0.0;
    normal = wall ? vec3(sign(point.x), 0.0, sign(point.z)) * step(edge.yyx, edge.xxy) : normal;
#endif

    vec3 shares = normal * normal;
    shares = normalize(shares * shares);
    vec4 broad = grain(point, shares, 310.0);
#if FINE
    vec4 fine = grain(point, shares, 9.0);
    vec4 vast = texture2D(u_noise, point.zx / 2700.0) - 0.502;
#else
    vec4 fine = vec4(0.0), vast = vec4(0.0);
#endif
    float far = range / (range + 600.0);  // From afar the broad noise would be seen to repeat.
    float steep = clamp((0.86 - normal.y) * 5.0, 0.0, 1.0);
    vec2 bump = broad.yz * (0.2 + 0.75 * steep) + fine.yz * (0.4 + 0.5 * steep);
    normal = normalize(normal - vec3(bump.x, bump.y * steep, bump.y * normal.y));

    // Biomes' borders are made ragged, but for the shore, where the bed's colour must stay under the water.
    float inland = min(0.5 * abs(point.y - u_water_level), 1.0);
    vec2 ragged = point.xz + (broad.yz * 4.0 + fine.xw * 5.0) * u_cell * inland;
    vec3 albedo = texture2D(u_biomes, map_place(ragged, u_biomes_size)).rgb;
    albedo *= albedo * (0.58 + 0.34 * albedo);
    float green = clamp((albedo.g - albedo.r) * 14.0, 0.0, 1.0);
    albedo *= 1.0 + ((broad.x + vast.x) * 0.35 + fine.x * 0.7) * (0.45 + 0.55 * max(green, steep));
    albedo *= 1.0 + green * (broad.w * (1.0 - far) + vast.x * far + 0.5 * fine.w) * vec3(0.95, 0.3, 0.0);

    float sun = texture2D(u_sunlit, map_place(point.xz, u_sunlit_size)).r * unshadowed();
    float sky = relief.a;

#if EDGES
    float depth = u_water_level - point.y;
    float shore = 1.5 * fwidth(depth) + 0.01;
    float surf = clamp(1.2 - 6.0 * shore, 0.0, 1.0);  // Lines thinner than a few pixels would break into dashes.
    if (wall) {  // A cut through the ground: a rim of soil, then rock.
        float below = v_normal.w / max(u_terrain_size.x, u_terrain_size.y);
        vec3 rock = vec3(0.125, 0.105, 0.09) * (1.0 + 0.2 * broad.x + 0.5 * fine.x);
        albedo = mix(mix(albedo, vec3(0.075, 0.05, 0.035), 0.8), rock, smoothstep(0.002, 0.012, below));
        sun = 1.0;
        sky = 1.3;
        depth = u_sea > 0.0 ? depth : -shore - 1.0;
    }
    albedo *= 1.0 - 0.2 * surf * clamp(1.0 - abs(depth) * 3.0, 0.0, 1.0);  // Wet ground.
#endif

    vec3 colour = albedo * light(dot(normal, u_sun), normal.y, sun, sky);

#if EDGES
    float wet = clamp(depth / shore + 0.5, 0.0, 1.0);
    float offing = u_sea * clamp((max(edge.x, edge.y) - 0.86) / 0.14, 0.0, 1.0);  // The bed falls away to the open sea.
    offing *= offing;
    vec4 waves = texture2D(u_noise, wave_place(ray)) - 0.502;
    depth = max(depth, 0.0) * (1.0 + 14.0 * offing * offing);
    colour = mix(colour, water(ray, waves, colour, depth + 0.3 * shore, mix(sun, 1.0, offing), surf), wet);
    range = mix(range, min(water_range(ray), range), wet);
#endif

    vec4 air = haze(ray, range);
    colour = display(mix(colour, air.rgb, air.a));
#if IMAGE
    vec4 image = texture2D(u_image, map_place(point.xz, u_image_size));
    float shade = 0.72 + 0.33 * max(dot(normal, u_sun), 0.0);
    colour = mix(colour, image.rgb * shade, v_normal.w > 0.0 ? 0.0 : image.a);
#endif
    gl_FragColor = vec4(colour, 1.0);
}
