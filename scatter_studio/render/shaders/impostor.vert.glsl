// Each record is one point, which shows the baked view nearest to the line of sight.
// ROLE is 0 for the picture and 1 for a shadow map. impostors.py has the layout of the views.
#include "light.glsl"
#include "instance.glsl"

uniform mat4 u_matrix;
uniform mat4 u_wide_matrix;
uniform vec2 u_viewport;
uniform sampler2D u_spheres;  // Each model's bounding sphere, 64 to a row.
uniform vec2 u_thinning;      // Thinning starts at the size x + y * distance; see records.py.
uniform float u_first_level;  // Records at a finer level are drawn as meshes.
uniform vec3 u_atlas;         // A tile's width and height, and the models in a row.
uniform vec4 u_views;         // Around, upward, the lowest elevation and the step between elevations.

varying vec4 v_place;  // The centre in the window, and the tile's centre in the atlas.
varying vec4 v_axes;   // From pixels to the tile, which runs from -1 to 1.
varying vec4 v_sun;    // In the model's frame, and the terrain's shadow.
varying vec3 v_up;
varying vec3 v_tint;
varying vec4 v_haze;
varying vec3 v_wide;
varying vec3 v_wide_right;
varying vec3 v_wide_up;

const float TURN = 6.2831853;

// How many pixels a small step away from a point moves.
vec2 on_screen(vec4 clip, vec3 way) {
    vec4 moved = u_matrix * vec4(way, 0.0);
    return (moved.xy - clip.xy / clip.w * moved.w) / clip.w * 0.5 * u_viewport;
}

void main() {
    float model = i_state.x + 256.0 * i_state.y;
    vec4 sphere = texture2DLod(u_spheres, (vec2(mod(model, 64.0), floor(model / 64.0)) + 0.5) / 64.0, 0.0);
    vec3 offset = i_position - u_eye;
    float scale = instance_scale();

    // Thinned neighbours' ground is covered by growing; an instance leaves by shrinking, so it never blinks.
    float size = 2.0 * sphere.w * scale;
    float relative = size / (u_thinning.x + u_thinning.y * length(offset));
    float last = max(sqrt((i_tint.a * 255.0 + 0.5) / 256.0), 1.0 / clamp(2.0 * size, 4.0, 16.0));
    float presence = clamp((relative / last - 1.0) * 5.0, 0.0, 1.0);
    scale *= max(1.1 / max(relative, last), 1.0) * presence;

    vec4 rotation = instance_rotation(), unturn = vec4(-rotation.xyz, rotation.w);
    float radius = sphere.w * scale;
    offset += rotate(rotation, sphere.xyz * scale);
    float range = length(offset);
#if ROLE == 1
    vec3 to_eye = u_sun;
#else
    vec3 to_eye = -offset / range;
#endif

    vec3 seen = rotate(unturn, to_eye);
    float column = floor(atan(seen.x, seen.z + 1e-6) / TURN * u_views.x + 0.5);
    float row = clamp(floor((asin(clamp(seen.y, -1.0, 1.0)) - u_views.z) / u_views.w + 0.5), 0.0, u_views.y - 1.0);
    // The model's own up stays upright on the screen, but from overhead the chosen view's takes over.
    float around = column * TURN / u_views.x;
    vec3 upright = vec3(0.0, 1.0, 0.0) - vec3(sin(around), 0.0, cos(around)) * smoothstep(0.6, 1.0, seen.y);
    vec3 right = normalize(cross(rotate(rotation, upright), to_eye) + 1e-6) * radius;
    vec3 up = cross(to_eye, right);

    vec4 clip = u_matrix * vec4(offset, 1.0);
    vec2 across = on_screen(clip, right), along = on_screen(clip, up);
    vec2 extent = sqrt(across * across + along * along);
    vec2 centre = clip.xy / clip.w;
    v_axes = vec4(along.y, -along.x, -across.y, across.x) / (across.x * along.y - across.y * along.x);
    float shelf = floor((model + 0.5) / u_atlas.z);
    vec2 tile = vec2(model - shelf * u_atlas.z, shelf) * u_views.xy + vec2(mod(column + u_views.x, u_views.x), row);
    v_place = vec4((centre * 0.5 + 0.5) * u_viewport, (tile + 0.5) * u_atlas.xy);
    gl_PointSize = 2.0 * max(extent.x, extent.y) + 0.5;

    // The flat picture stands in front of the centre, clear of the ground. As a shadow it lies behind,
    // so that it darkens only the far side of its own prop.
    vec4 depth = u_matrix * vec4(offset + to_eye * radius * (ROLE == 1 ? -0.25 : 0.5), 1.0);
    // Some drivers drop a point whose centre leaves the window, so the centre is held inside.
    gl_Position = vec4(clamp(centre, -0.9999, 0.9999), depth.z / depth.w, 1.0);
    bool outside = any(greaterThan(abs(centre), 1.0 + 2.0 * extent / u_viewport));
    outside = outside || (ROLE == 0 && clip.w < 2.0 * radius);  // Beside the eye, `extent` means nothing.
    if (outside || radius <= 0.0 || i_state.w == 0.0 || i_state.z < u_first_level) {
        gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
        gl_PointSize = 1.0;
    }

#if ROLE == 0
    v_sun = vec4(rotate(unturn, u_sun), instance_sun());
    v_up = rotate(unturn, vec3(0.0, 1.0, 0.0));
    v_tint = i_tint.rgb;
    v_haze = haze(-to_eye, range);
    v_wide = (u_wide_matrix * vec4(offset + to_eye * radius * 0.3, 1.0)).xyz;
    v_wide_right = (u_wide_matrix * vec4(right, 0.0)).xyz;
    v_wide_up = (u_wide_matrix * vec4(up, 0.0)).xyz;
#endif
}
