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

void main() {
    vec3 point = u_eye + v_offset;
    float range = length(v_offset);
    vec3 ray = v_offset / range;

    // The noise's mipmaps drop one octave each, so these two lookups hold as many as the pixel can show.
    vec4 broad = texture2D(u_noise, (point.xz + point.y * vec2(0.45, 0.3)) / 310.0) - 0.502;
#if FINE
    vec4 fine = texture2D(u_noise, (point.zx + point.y * vec2(0.5, -0.6)) / 9.0) - 0.502;
#else
    vec4 fine = vec4(0.0);
#endif

    vec4 relief = texture2D(u_relief, map_place(point.xz, u_relief_size));
    vec3 normal = mix(v_normal.xyz, relief.xyz * 2.0 - 1.0, clamp(2.0 * range / u_mesh_range - 1.0, 0.0, 1.0));
    float steep = clamp((0.86 - normal.y) * 5.0, 0.0, 1.0);
    normal.xz -= (broad.yz * 0.22 + fine.zy * 0.4) * (1.0 + 2.2 * steep);
    normal = normalize(normal);

    vec2 ragged = point.xz + (broad.yz * 2.5 + fine.xw * 1.5) * u_cell;
    vec3 albedo = texture2D(u_biomes, map_place(ragged, u_biomes_size)).rgb;
    albedo *= albedo * (0.72 + 0.28 * albedo);
    float green = clamp((albedo.g - albedo.r) * 14.0, 0.0, 1.0);
    albedo *= 1.0 + (broad.x * 0.45 + fine.x * 0.6) * (0.45 + 0.55 * max(green, steep));
    albedo *= 1.0 + green * (broad.w + 0.5 * fine.w) * vec3(0.95, 0.3, 0.0);

    float sun = texture2D(u_sunlit, map_place(point.xz, u_sunlit_size)).r * unshadowed();
    float sky = relief.a;

#if EDGES
    vec2 edge = abs(point.xz) / u_terrain_size * 2.0;
    float depth = u_water_level - point.y;
    float shore = fwidth(depth) + 0.01;
    if (v_normal.w > 0.0) {  // A cut through the ground: a rim of soil, then beds of rock.
        float below = v_normal.w / max(u_terrain_size.x, u_terrain_size.y);
        float beds = sin(point.y / u_cell * 0.9 + broad.w * 9.0) * clamp(1.0 - shore / u_cell, 0.0, 1.0);
        vec3 rock = vec3(0.17, 0.145, 0.12) * (1.0 + 0.07 * beds + 0.3 * broad.w);
        albedo = mix(mix(albedo, vec3(0.075, 0.05, 0.035), 0.8), rock, smoothstep(0.002, 0.012, below));
        normal = edge.x > edge.y ? vec3(sign(point.x), 0.0, 0.0) : vec3(0.0, 0.0, sign(point.z));
        sun = 1.0;
        sky = 1.3;
        depth = u_sea > 0.0 ? depth : -1.0;
    }
    albedo *= 1.0 - 0.3 * clamp(1.0 + depth * 3.0, 0.0, 1.0);  // Wet ground.
#endif

    vec3 colour = albedo * light(dot(normal, u_sun), normal.y, sun, sky);

#if EDGES
    float wet = clamp(depth / shore + 0.5, 0.0, 1.0);
    float offing = u_sea * clamp((max(edge.x, edge.y) - 0.86) / 0.14, 0.0, 1.0);  // The bed falls away to the open sea.
    offing *= offing;
    colour = mix(colour, water(ray, colour, max(depth, 0.0) * (1.0 + 14.0 * offing * offing), mix(sun, 1.0, offing)), wet);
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
