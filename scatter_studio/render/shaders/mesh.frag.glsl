#include "light.glsl"
#include "shadows.glsl"
#include "cutout.glsl"
#include "hidden.glsl"

uniform sampler2D u_texture;
uniform float u_cutoff;
uniform float u_back;
uniform vec4 u_highlight;  // sRGB, and how much of it to mix in.
uniform vec2 u_opacity;    // In the open, and when hidden.

varying vec2 v_uv;
varying vec4 v_colour;
varying vec4 v_normal;
varying vec4 v_haze;
varying float v_depth;

void main() {
    vec4 albedo = v_colour;
    float cover = 1.0;
#if TEXTURED
    albedo *= texture2D(u_texture, v_uv);
#endif
#if CUT_OUT
    cover = cut_out(albedo.a, u_cutoff);
#endif
#if ROLE == 1
    gl_FragColor = vec4(1.0);
#else
    vec3 normal = v_normal.xyz * inversesqrt(dot(v_normal.xyz, v_normal.xyz) + 1e-8);
    normal = gl_FrontFacing ? normal : u_back * normal;
    vec3 colour = albedo.rgb * prop_light(dot(normal, u_sun), normal.y, v_normal.w, unshadowed());
    colour = mix(colour, deep_water(), clamp(v_depth * 30.0, 0.0, 1.0) * min(0.55 + 0.2 * v_depth, 0.95));
    gl_FragColor = vec4(display(mix(colour, v_haze.rgb, v_haze.a)), cover);
#endif
#if ROLE == 2
    gl_FragColor.rgb = mix(gl_FragColor.rgb, u_highlight.rgb, u_highlight.a);
    gl_FragColor.a = mix(u_opacity.x, u_opacity.y, hidden(0.3));
#endif
}
