// A strip whose two sides are pushed apart on the screen, so that its width is the same at any distance.

attribute vec3 a_position;
attribute vec3 a_tangent;
attribute vec4 a_colour;
attribute float a_side;  // Half the width in logical pixels, with a sign.

uniform mat4 u_matrix;
uniform vec3 u_eye;
uniform vec2 u_viewport;
uniform float u_pixel_ratio;

varying vec4 v_colour;
varying vec3 v_across;  // Pixels from the middle and half the width, times w; and w.

void main() {
    vec4 clip = u_matrix * vec4(a_position - u_eye, 1.0), ahead = u_matrix * vec4(a_tangent, 0.0);
    vec2 way = normalize((ahead.xy * clip.w - clip.xy * ahead.w) * u_viewport + 1e-9);
    float half_width = abs(a_side) * u_pixel_ratio;
    float across = sign(a_side) * (half_width + 1.5 * u_pixel_ratio);
    gl_Position = vec4(clip.xy + vec2(-way.y, way.x) * across * 2.0 / u_viewport * clip.w, clip.zw);
    v_colour = a_colour;
    v_across = vec3(across, half_width, 1.0) * clip.w;
}
