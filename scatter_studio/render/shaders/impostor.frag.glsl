#include "light.glsl"
#include "shadows.glsl"
#include "cutout.glsl"

uniform sampler2D u_albedos;  // The square root of the colour, and the coverage.
uniform sampler2D u_normals;
uniform vec3 u_atlas;

varying vec4 v_place;
varying vec4 v_axes;
varying vec4 v_sun;
varying vec3 v_up;
varying vec3 v_tint;
varying vec4 v_haze;
varying vec3 v_wide_right;
varying vec3 v_wide_up;

void main() {
    vec2 pixel = gl_FragCoord.xy - v_place.xy;
    vec2 tile = vec2(dot(pixel, v_axes.xy), dot(pixel, v_axes.zw));
    vec2 uv = v_place.zw + tile * vec2(0.5, -0.5) * u_atlas.xy;
    vec4 albedo = texture2D(u_albedos, uv);
#if ROLE == 0
    vec3 normal = texture2D(u_normals, uv).xyz * 2.0 - 1.0;
#endif
    float cover = cut_out(albedo.a * step(max(abs(tile.x), abs(tile.y)), 1.0), 0.5);
#if ROLE == 1
    gl_FragColor = vec4(1.0);
#else
    float open = 1.0;
#if SHADOWS > 0
    open = wide_light(v_wide + tile.x * v_wide_right + tile.y * v_wide_up);
#endif
    // The normal is left short where a pixel averages many, which is nearer to their mean light.
    vec3 lit = prop_light(dot(normal, v_sun.xyz), dot(normal, v_up), v_sun.w, open);
    vec3 colour = albedo.rgb * albedo.rgb * v_tint * lit;
    gl_FragColor = vec4(display(mix(colour, v_haze.rgb, v_haze.a)), cover);
#endif
}
