attribute vec3 a_position;
attribute vec4 a_colour;
attribute float a_size;

uniform mat4 u_matrix;
uniform vec3 u_eye;
uniform vec2 u_viewport;
uniform float u_pixel_ratio;

varying vec4 v_colour;
varying vec3 v_disc;  // The centre and the radius, in pixels.

void main() {
    gl_Position = u_matrix * vec4(a_position - u_eye, 1.0);
    gl_PointSize = (a_size + 3.0) * u_pixel_ratio;
    v_colour = a_colour;
    v_disc = vec3((gl_Position.xy / gl_Position.w * 0.5 + 0.5) * u_viewport, 0.5 * a_size * u_pixel_ratio);
}
