attribute vec2 a_corner;

uniform vec3 u_right;  // Scaled to reach the edge of the picture.
uniform vec3 u_up;
uniform vec3 u_forward;

varying vec3 v_ray;

void main() {
    v_ray = u_forward + a_corner.x * u_right + a_corner.y * u_up;
    gl_Position = vec4(a_corner, 1.0, 1.0);
}
